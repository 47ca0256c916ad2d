# Installing, and using what was installed.

# stage TARGET: makes it with a DESTDIR, and leaves the installed tree's path in $prefix.
stage() {
    capture make -C "$BUILD_DIR" "$1" DESTDIR="$PWD/a root" prefix=/opt/cb
    # shellcheck disable=SC2034
    prefix="$PWD/a root/opt/cb"
}
