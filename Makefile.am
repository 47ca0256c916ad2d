AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(LAYER_CPPFLAGS)
AM_CFLAGS = $(C11_FLAG)

# Static, so that each program can be copied anywhere on its own.
noinst_LIBRARIES = libbenchmarks.a libcommon.a
LDADD = libbenchmarks.a libcommon.a

programs =
libbenchmarks_a_SOURCES =
check_PROGRAMS =
check_DATA =
CLEANFILES =
dist_doc_DATA = README.md LICENSE
EXTRA_DIST = common/main.c .ci .clang-format .clang-tidy .gitignore .shellcheckrc docs examples packaging scripts tests

include common/common.am
include pt2pt/pt2pt.am
include collective/collective.am
include suite/suite.am
include packaging/packaging.am
include packaging/manual/manual.am
include scripts/scripts.am
include tests/unit/unit.am
include tests/tests.am

# Every program cb_NAME is common/main.c, compiled to run the description cb_program_NAME. The list reaches
# bin_PROGRAMS through configure, because Automake would otherwise want rules of its own for each program.
bin_PROGRAMS = $(PROGRAM_LIST)
EXTRA_PROGRAMS =
$(programs): common/main.c $(LDADD)
	$(AM_V_CCLD)$(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -DPROGRAM=cb_program_$(@:cb_%=%) -o $@ $(srcdir)/common/main.c \
	  $(LDADD) $(LIBS)

.PHONY: check-programs
check-programs: $(check_PROGRAMS) $(check_DATA)

install-data-local: install-documents install-manual install-modulefile
uninstall-local: uninstall-aliases uninstall-documents uninstall-manual uninstall-modulefile

# Whole folders are distributed, with whatever a build in the source tree has left in them.
dist-hook: dist-descriptions
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name '.*_cache' -o -name .deps -o -name .dirstamp -o -name '*.o' \
	  -o -name '*.so' -o -name '*.pic' -o -name '*.fuzz' -o -name '*~' \) -prune -exec rm -rf {} +
	cd $(distdir) && rm -rf $(check_PROGRAMS) tests/gpu/cuda tests/gpu/rocm tests/fuzz/fuzz_* tests/fuzz/found
