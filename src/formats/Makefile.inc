libdaemon_a_SOURCES += \
    %D%/array.c %D%/array.h %D%/availability.c %D%/availability.h %D%/axes.c %D%/axes.h %D%/bridge.c %D%/builder.c \
    %D%/builder.h %D%/cassandra.c %D%/cassandra.h %D%/cassandra_parse.c %D%/cells.c %D%/cells.h %D%/column.c \
    %D%/column.h %D%/columns.c %D%/columns.h %D%/coordinates.c %D%/coordinates.h %D%/csv.c %D%/csv_header.c \
    %D%/csv_header.h %D%/distribution.c %D%/distribution.h %D%/draft.c %D%/draft.h %D%/features.c %D%/features.h \
    %D%/foreign.c %D%/foreign.h %D%/format.h %D%/formats.c %D%/frames.c %D%/frames.h %D%/grid_facts.c %D%/grid_facts.h \
    %D%/gymnasium.c %D%/input.c %D%/input.h %D%/json_values.c %D%/json_values.h %D%/labels.c %D%/labels.h \
    %D%/mdptoolbox.c %D%/members.c %D%/members.h %D%/model.c %D%/model.h %D%/naming.c %D%/naming.h %D%/naming_advice.c \
    %D%/naming_advice.h %D%/native.c %D%/npy.h %D%/npy_labels.c %D%/npy_labels.h %D%/npy_read.c %D%/npy_write.c \
    %D%/npz.c %D%/observations.c %D%/observations.h %D%/pair_map.h %D%/pair_table.c %D%/pair_table.h %D%/places.c \
    %D%/places.h %D%/points.c %D%/points.h %D%/quantecon.c %D%/records.c %D%/records.h %D%/roles.c %D%/roles.h \
    %D%/rows.c %D%/rows.h %D%/rules.c %D%/rules.h %D%/source.c %D%/source.h %D%/state_order.c %D%/state_order.h \
    %D%/tally.c %D%/tally.h %D%/terminals.c %D%/terminals.h %D%/upload.c %D%/upload.h %D%/words.c %D%/words.h \
    %D%/generators/cart_pole.c %D%/generators/chain.c %D%/generators/cliff_walking.c %D%/generators/combination_lock.c \
    %D%/generators/committal.c %D%/generators/control.c %D%/generators/control.h %D%/generators/forest.c \
    %D%/generators/frozen_lake.c %D%/generators/garnet.c %D%/generators/generator.h %D%/generators/generators.c \
    %D%/generators/grid.c %D%/generators/grid.h %D%/generators/gridworld.c %D%/generators/inventory.c \
    %D%/generators/lower_bound.c %D%/generators/mountain_car.c %D%/generators/river_swim.c
