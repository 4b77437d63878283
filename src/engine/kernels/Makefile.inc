kernel_sources = \
    %D%/activation.c %D%/ascend.c %D%/bandit.h %D%/dots.c %D%/draw.c %D%/eliminate.c %D%/floats.h %D%/gradient.c \
    %D%/kernels.h %D%/linear.c %D%/map.c %D%/moments.h %D%/move.c %D%/precision.c %D%/product.c %D%/project.c \
    %D%/random.c %D%/region.c %D%/softmax.c %D%/stepwise.c %D%/transpose.c %D%/vector.h
