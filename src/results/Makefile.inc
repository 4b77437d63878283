libdaemon_a_SOURCES += \
    %D%/aggregate.c %D%/aggregate.h %D%/agreement.c %D%/agreement.h %D%/archive.h %D%/archive_read.c \
    %D%/archive_write.c %D%/bundle_reader.c %D%/bundle_reader.h %D%/comparison.c %D%/comparison.h %D%/decomposition.c \
    %D%/decomposition.h %D%/latex.c %D%/latex.h %D%/latex_text.c %D%/lineup.c %D%/lineup.h %D%/losses.c %D%/losses.h \
    %D%/map.c %D%/map.h %D%/ranking.c %D%/ranking.h %D%/ranking_notes.c %D%/statistics.c %D%/statistics.h \
    %D%/summary.c %D%/summary.h %D%/summary_places.c %D%/summary_places.h %D%/thinner.c %D%/thinner.h %D%/winners.c \
    %D%/winners.h
