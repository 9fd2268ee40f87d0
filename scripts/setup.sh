# Set-up shared by scripts/run and scripts/test, which source this file.
# It speaks on standard error only, so that a command's results stay clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

say() { printf 'goishi: %s\n' "$*" >&2; }

on_debian() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

has_package() { [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]; }

# Whether a Debian package's counterpart is on a system of another kind.
has_counterpart() {
    case $1 in
        libgl1) [ "$(uname)" != Linux ] || /sbin/ldconfig -p | grep libGL.so.1 >/dev/null ;;
        libegl1) [ "$(uname)" != Linux ] || /sbin/ldconfig -p | grep libEGL.so.1 >/dev/null ;;
        g++) command -v c++ >/dev/null ;;
        xvfb) command -v Xvfb >/dev/null ;;
        xdotool | gnugo) command -v "$1" >/dev/null ;;
        goban-original-games) [ -d /usr/share/goban ] ;;
        fontconfig) command -v fc-match >/dev/null ;;
    esac
}

# Installs the Debian packages that are missing or, where it cannot, names them.
# It never fails: `mesh` and `drop` work without any of them.
need_packages() {
    local name missing=() as_root=() check=has_counterpart
    on_debian && check=has_package
    for name in "$@"; do "$check" "$name" || missing+=("$name"); done
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! on_debian; then
        say "missing, by their Debian names: ${missing[*]}. Install them with your package manager."
        return 0
    fi
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    say "installing system packages: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 ||
        say "could not install ${missing[*]}; going on without."
}

find_python() {
    local name
    for name in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$name" -c 'import sys; print(sys.executable)'
            return
        fi
    done
    say "Python 3.11 or later is missing."
    return 1
}

# Brings .venv up to a requirements file, unless it already matches.
need_venv() {
    local stamp=$venv/$1.stamp wanted python
    wanted=$(cat "$root"/requirements*.txt "$root/pyproject.toml" | cksum; echo "$root")
    [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return 0

    python=$(find_python)
    need_packages g++
    case $python in /usr/bin/*) need_packages "${python##*/}-venv" "${python##*/}-dev" ;; esac
    if ! "$venv/bin/pip" --version >/dev/null 2>&1; then
        say "creating $venv"
        "$python" -m venv --clear "$venv"
    fi
    say "installing the Python packages in $1"
    say "where pybullet has no wheel it is compiled, which takes about 5 minutes; pip keeps the result."
    "$venv/bin/pip" install --quiet --disable-pip-version-check \
        --requirement "$root/$1" --editable "$root" >&2 </dev/null
    echo "$wanted" >"$stamp"
}

mesa_packages=(libgl1 libegl1 libegl-mesa0 libglx-mesa0 libgl1-mesa-dri)
