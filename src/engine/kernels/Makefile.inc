kernel_sources = \
    %D%/ascend.c %D%/linear.c %D%/map.c %D%/move.c \
    %D%/gradient.c %D%/project.c %D%/random.c \
    %D%/region.c %D%/softmax.c %D%/stepwise.c %D%/bandit.h \
    %D%/kernels.h %D%/moments.h %D%/vector.h
