AC_PREREQ([2.69])
AC_INIT([cb], [0.1])
AC_CONFIG_SRCDIR([common/benchmark.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall tar-ustar])
AM_SILENT_RULES([yes])

dnl A CC given by the user wins; otherwise take an MPI wrapper.
AC_ARG_VAR([MPICC], [the MPI compiler wrapper, if CC is not given])
AC_PROG_CC([$MPICC mpicc mpiicx mpiicc cc gcc])
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AC_ARG_VAR([EMULATOR], [when cross-compiling, a command that runs the programs built, to make the man pages])
AC_SUBST([cross_compiling])

AC_DEFUN([CB_LINK_MPI], [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
    [[MPI_Comm node; return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);]])],
    [cb_mpi=yes], [cb_mpi=no])])

AC_MSG_CHECKING([whether $CC builds MPI-3 programs])
CB_LINK_MPI
AC_MSG_RESULT([$cb_mpi])

dnl A plain compiler, as in CC=clang, is given the flags that the wrapper would have added.
AS_IF([test "$cb_mpi" = no], [
    AC_CHECK_PROGS([MPICC], [mpicc mpiicx mpiicc])
    AS_IF([test -n "$MPICC"], [
        for cb_flag in `$MPICC -show 2>/dev/null`; do
            AS_CASE([$cb_flag],
                [-I*|-D*], [CPPFLAGS="$CPPFLAGS $cb_flag"],
                [-L*|-Wl,*|-pthread], [LDFLAGS="$LDFLAGS $cb_flag"],
                [-l*], [LIBS="$LIBS $cb_flag"])
        done
        AC_MSG_CHECKING([whether it does with the flags of $MPICC])
        CB_LINK_MPI
        AC_MSG_RESULT([$cb_mpi])
    ])
])
AS_IF([test "$cb_mpi" = no],
    [AC_MSG_ERROR([no MPI-3 library found: put its mpicc on PATH, or set CC or MPICC to it])])

AC_MSG_CHECKING([for the flag that selects C11])
cb_flags=$CFLAGS
CFLAGS="-std=c11 $CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[_Static_assert(1, "C11");]])], [C11_FLAG=-std=c11], [C11_FLAG=])
CFLAGS=$cb_flags
AC_MSG_RESULT([${C11_FLAG:-none}])
AC_SUBST([C11_FLAG])

LIBS="$LIBS -lm"
AC_SEARCH_LIBS([dlsym], [dl])

dnl An MPI library's prefix may hold GNU libiconv, whose header then hides the C library's.
AC_DEFUN([CB_LINK_ICONV], [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]],
    [[return iconv_close(iconv_open("UTF-8", "UTF-16"));]])], [$1], [$2])])
AC_MSG_CHECKING([for the library of iconv])
CB_LINK_ICONV([AC_MSG_RESULT([libc])], [
    LIBS="$LIBS -liconv"
    CB_LINK_ICONV([AC_MSG_RESULT([-liconv])], [AC_MSG_ERROR([iconv.h is missing, or its library is])])
])

dnl The hooks are found by the MPI library's plug-ins only if the executable exports them.
AC_ARG_ENABLE([fabric-hooks],
    [AS_HELP_STRING([--disable-fabric-hooks], [do not ask libfabric and UCX for their names; for static links])])
AS_IF([test "$enable_fabric_hooks" != no], [
    AC_MSG_CHECKING([whether calls to libfabric and UCX can be hooked])
    cb_flags=$LDFLAGS
    LDFLAGS="$LDFLAGS -rdynamic"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define _GNU_SOURCE 1
        #include <dlfcn.h>
        #include <mpi.h>
        #ifdef SMPI_H
        #error there is no fabric in the simulator
        #endif]], [[return !dlvsym(RTLD_NEXT, "fi_fabric", "FABRIC_1.1");]])],
        [cb_hooks=yes; AC_DEFINE([CB_FABRIC_HOOKS])], [cb_hooks=no; LDFLAGS=$cb_flags])
    AC_MSG_RESULT([$cb_hooks])
])

dnl The raw layers need only the headers. The libraries are loaded when --layer asks for them.
AC_ARG_VAR([PKG_CONFIG], [the pkg-config program, which finds libfabric and UCX])
AC_ARG_VAR([PKG_CONFIG_PATH], [further folders for pkg-config to search])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])
dnl The simulator has no fabric for them, and its macros break libfabric's headers.
AC_CHECK_DECL([SMPI_H], [PKG_CONFIG=false], [], [#include <mpi.h>])
dnl CB_RAW_LAYER(option, NAME, package, oldest version)
AC_DEFUN([CB_RAW_LAYER], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out --layer=$1, which needs $3 $4 or later])])
    AC_MSG_CHECKING([for $3 $4 or later])
    cb_found=no
    AS_IF([test "$with_$1" != no && $PKG_CONFIG --atleast-version=$4 $3 2>/dev/null], [
        cb_found=`$PKG_CONFIG --modversion $3`
        for cb_flag in `$PKG_CONFIG --cflags-only-I $3`; do
            LAYER_CPPFLAGS="$LAYER_CPPFLAGS -isystem ${cb_flag#-I}"
        done
        AC_DEFINE_UNQUOTED([CB_$2_FOLDER], ["`$PKG_CONFIG --variable=libdir $3`"])
    ])
    AC_MSG_RESULT([$cb_found])
    AS_IF([test "$with_$1" = yes && test "$cb_found" = no],
        [AC_MSG_ERROR([pkg-config finds no $3 $4 or later: install its headers, or set PKG_CONFIG_PATH])])
    AM_CONDITIONAL([$2], [test "$cb_found" != no])
])
CB_RAW_LAYER([ofi], [OFI], [libfabric], [1.5])
CB_RAW_LAYER([ucx], [UCX], [ucx], [1.10])
AC_SUBST([LAYER_CPPFLAGS])

AC_SEARCH_LIBS([pthread_create], [pthread])

dnl Open MPI 5 reports MPI 3.1, but has parts of MPI-4. So each part is looked for by itself.
AC_CHECK_DECL([MPI_Psend_init], [cb_partitioned=yes; AC_DEFINE([CB_PARTITIONED])], [], [[#include <mpi.h>]])
AM_CONDITIONAL([PARTITIONED], [test "$cb_partitioned" = yes])

AC_CHECK_DECL([MPI_Send_c], [cb_mpi4=yes], [cb_mpi4=no], [[#include <mpi.h>
    #if MPI_VERSION < 4
    #error only part of MPI-4
    #endif]])
AS_IF([test "$cb_mpi4" = no],
    [AC_CHECK_DECL([MPIX_Bcast_init], [cb_mpix=yes; AC_DEFINE([CB_MPIX_PERSISTENT])], [], [[#include <mpi.h>
        #include <mpi-ext.h>]])
     AC_CHECK_DECL([MPI_Bcast_init], [cb_mpix=yes; AC_DEFINE([CB_MPI3_PERSISTENT])], [], [[#include <mpi.h>]])])
AM_CONDITIONAL([PERSISTENT_COLLECTIVES], [test "$cb_mpi4" = yes || test "$cb_mpix" = yes])

AC_SUBST([PROGRAM_LIST], ['$(programs)'])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
