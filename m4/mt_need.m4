# MT_MISSING(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE, [WAY-AROUND])
# Notes a missing dependency, so that one run of configure names them all.
AC_DEFUN([MT_MISSING], [mt_missing="$mt_missing
  $1: install $2 (Debian, Ubuntu) or $3 (Fedora, RHEL)m4_ifval([$4], [, or $4])"])

# MT_OPTIONAL(NAME, WHAT)
# Declares --without-NAME, on by default.
AC_DEFUN([MT_OPTIONAL],
    [AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $2])], [], [with_$1=yes])])
