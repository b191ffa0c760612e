# MT_PACKER_HDF5: sets PACKER_HDF5_LIBS. Every rank runs the packer as it exits, and a shared HDF5
# can bring thirty libraries for its network drivers, which take longer to load than packing does.
AC_DEFUN([MT_PACKER_HDF5], [
AC_ARG_ENABLE([static-hdf5],
    [AS_HELP_STRING([--disable-static-hdf5],
        [link the packer to the shared HDF5 even if there is a static one; a job ends 10 ms later])])
AC_SUBST([PACKER_HDF5_LIBS], [$HDF5_LIBS])
AS_IF([test "$enable_static_hdf5" != no], [
    AC_MSG_CHECKING([for a static HDF5])
    mt_folder=$($PKG_CONFIG --variable=libdir hdf5 2>/dev/null)
    for mt_word in $HDF5_LIBS; do
        AS_CASE([$mt_word], [-L*], [mt_folder=${mt_word@%:@-L}; break])
    done
    mt_needs=$(sed -n 's/^ *Extra libraries: *//p' "$mt_folder/libhdf5.settings" 2>/dev/null)
    mt_static="$mt_folder/libhdf5.a $mt_needs"
    mt_libs=$LIBS
    LIBS="$mt_static $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [H5Fcreate])],
        [PACKER_HDF5_LIBS=$mt_static; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    LIBS=$mt_libs])])
