AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)
AM_CFLAGS = $(C11_FLAG)

# Static, so that each program can be copied anywhere on its own.
noinst_LIBRARIES = libbenchmarks.a libcommon.a
LDADD = libbenchmarks.a libcommon.a

bin_PROGRAMS =
libbenchmarks_a_SOURCES =
check_PROGRAMS =
check_DATA =
CLEANFILES =
dist_doc_DATA = README.md LICENSE
EXTRA_DIST = .clang-format docs scripts

include common/common.am
include pt2pt/pt2pt.am
include pt2pt/check/check.am
include collective/collective.am
include suite/suite.am
include packaging/packaging.am
include scripts/scripts.am
include tests/unit/unit.am
include tests/tests.am

.PHONY: check-programs
check-programs: $(check_PROGRAMS) $(check_DATA)
