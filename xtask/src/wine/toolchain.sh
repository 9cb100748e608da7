#!/usr/bin/env bash
# Prepares $1 to build for Windows and to run the result under Wine 8. It needs micromamba, and Debian's
# wine, wine64, gcc-mingw-w64-x86-64-win32 and fonts-dejavu-core.
set -euo pipefail
tools=$1 target=x86_64-pc-windows-gnu cc=x86_64-w64-mingw32-gcc
rustlib=$tools/lib/rustlib windows=$WINEPREFIX/drive_c/windows

# The standard library is built from source, and this is the newest Rust whose source conda-forge has.
[[ -d $rustlib/src ]] || micromamba create --quiet --yes --prefix "$tools" --channel conda-forge rust=1.96 rust-src=1.96
mkdir -p "$rustlib/$target/lib"
for object in rsbegin rsend; do
  rustc --target $target --emit=obj -o "$rustlib/$target/lib/$object.o" "$rustlib/src/rust/library/rtstartup/$object.rs"
done

wineboot --init
cp /usr/share/fonts/truetype/dejavu/*.ttf "$windows/Fonts"
# Wine 8 lacks the source of random numbers without which no Rust program starts.
echo 'char SystemFunction036(void *, long); int ProcessPrng(void *p, long long n) { return SystemFunction036(p, n); }' |
  $cc -shared -xc - -ladvapi32 -o "$windows/system32/bcryptprimitives.dll"

# A desktop of its own has a taskbar with a tray.
wine reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d shell /f
wine reg add 'HKCU\Software\Wine\Explorer\Desktops' /v shell /d "$SCREEN" /f
wineserver --wait
touch "$tools/ready"
