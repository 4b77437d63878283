AC_INIT([dynpg], [0.2.0])
AC_CONFIG_SRCDIR([include/dynpg/run.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl The engine.
PKG_CHECK_MODULES([SLEEF], [sleef])
AC_CHECK_HEADER([Random123/threefry.h], [], [AC_MSG_ERROR([Random123 is missing; ./setup names the packages])])
AC_CHECK_HEADER([suitesparse/klu.h], [], [AC_MSG_ERROR([SuiteSparse's KLU is missing; ./setup names the packages])])
AC_CHECK_LIB([klu], [klu_refactor], [AC_SUBST([ENGINE_LIBS], ["-lklu $SLEEF_LIBS -lm"])],
             [AC_MSG_ERROR([SuiteSparse's KLU is missing; ./setup names the packages])])

dnl The daemon.
PKG_CHECK_MODULES([DAEMON], [libmicrohttpd >= 0.9.75 jansson >= 2.14 sqlite3 >= 3.37 glib-2.0 >= 2.72
                              libsodium libzip zlib])
AC_CHECK_LIB([csv], [csv_parse], [DAEMON_LIBS="$DAEMON_LIBS -lcsv"],
             [AC_MSG_ERROR([libcsv is missing; ./setup names the packages])])

dnl The command line. Its manual page is made by running it.
PKG_CHECK_MODULES([CURL], [libcurl >= 7.61])
AM_CONDITIONAL([CAN_RUN], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
