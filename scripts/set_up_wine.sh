#!/usr/bin/env bash
# usage: set_up_wine.sh FOLDER BIN
#
# Puts Windows CPython and the locked dependencies under Wine, with the `uv` and `python` in BIN.
# Afterwards `FOLDER/run [NAME=value...] PROGRAM.exe ARGUMENTS...` runs a Windows program with an
# empty environment and a scratch user. Linux paths are under Z:. WINE_MACHINE names a copy of
# FOLDER/wine to run it in.
set -euo pipefail
folder=$(realpath -m "$1")
bin=$2
packages=$folder/python/Lib/site-packages

for program in wine x86_64-w64-mingw32-ld micromamba; do
  if ! command -v $program >/dev/null; then
    echo "$program is missing. Install micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64." >&2
    exit 1
  fi
done

rm -rf "$folder"
mkdir -p "$folder/home"
cat >"$folder/run" <<'RUN'
#!/usr/bin/env bash
set -o pipefail
folder=$(dirname "$(realpath "$0")")
given=()
while [[ $1 == *=* ]]; do given+=("$1"); shift; done
export WINEPREFIX=$folder/${WINE_MACHINE:-wine}
run() {
  env -i HOME="$folder/home" WINEPREFIX="$WINEPREFIX" WINEDEBUG=-all PATH=/usr/bin:/bin LANG=C.UTF-8 \
    WINEPATH="Z:$folder/python;Z:$folder/python/Scripts;Z:$folder/python/Library/bin" \
    "${given[@]}" wine "$@"
  local status=$?
  env -i WINEPREFIX="$WINEPREFIX" PATH=/usr/bin:/bin wineserver -k # a console that is left over would hold the pipe for ever
  return $status
}
# Wine's programs need pipes for all three streams.
: | run "$@" 2>&1 | cat
RUN
chmod +x "$folder/run"

# From 3.12 on, `platform` makes a WMI call that Wine 8 lacks.
CONDA_OVERRIDE_WIN=10 micromamba create -qy -p "$folder/python" -c conda-forge --platform win-64 python=3.11 </dev/null

# Wheels built from Rust need ProcessPrng, which Wine 8 lacks; forward it to the older call.
printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >"$folder/prng.def"
x86_64-w64-mingw32-ld --shared -e 0 -o "$folder/python/bcryptprimitives.dll" "$folder/prng.def"

# It also refuses the keep-alive options that the SDKs set where Python names them.
cat >"$packages/sitecustomize.py" <<'PYTHON'
import _socket

for name in "TCP_KEEPIDLE", "TCP_KEEPINTVL", "TCP_KEEPCNT":
    vars(_socket).pop(name, None)
PYTHON

"$folder/run" winecfg -v win10
"$folder/run" python.exe -m ensurepip >/dev/null

# Installed and compiled from outside, which takes a fraction of the time.
"$bin/uv" pip install -q --system-certs --python "$bin/python" --link-mode copy --target "$packages" \
  --python-platform x86_64-pc-windows-msvc --python-version 3.11 --no-deps -r requirements.lock
"$bin/python" -m compileall -qq -j 0 "$folder/python/Lib" || true # it holds files that are bad on purpose
