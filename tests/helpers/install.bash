# Installing, and using what was installed.

# stage TARGET: makes it with a DESTDIR, and leaves the installed tree's path in $prefix.
stage() {
    capture make -C "$BUILD_DIR" "$1" DESTDIR="$PWD/a root" prefix=/opt/cb
    # shellcheck disable=SC2034
    prefix="$PWD/a root/opt/cb"
}

needs_analysis() {
    local candidate
    for candidate in "${CB_PYTHON:-python3}" /usr/bin/python3; do
        if "$candidate" -c 'import importlib.util as u, tomllib; assert all(map(u.find_spec, ("scipy", "matplotlib")))' \
            2>/dev/null; then return; fi
    done
    skip "needs Python 3.11 with NumPy, SciPy and Matplotlib"
}
