# The binaries for Arm Linux and Windows, under qemu and Wine. CI leaves this out, since it builds
# wasmtime three more times.

WINDOWS := x86_64-pc-windows-gnu
WINE_PREFIX := $(TOOLS)/wine
WINE_STAND_IN := $(WINE_PREFIX)/drive_c/windows/system32/bcryptprimitives.dll

.PHONY: test-emulated emulators

test-emulated: emulators $(WINE_STAND_IN)
	$(MAKE) dist TARGETS='x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu $(WINDOWS)'
	python3 tests/install/emulated.py target/dist $(WINE_PREFIX)

emulators:
	@command -v qemu-aarch64-static >/dev/null && command -v wine >/dev/null && test -d /usr/aarch64-linux-gnu \
		|| { apt-get update && apt-get install --yes --no-install-recommends qemu-user-static libc6-arm64-cross wine wine64; }

$(WINE_STAND_IN): tests/install/bcryptprimitives.c $(PACKAGING)/installed | emulators
	HOME=$(WINE_PREFIX) WINEPREFIX=$(WINE_PREFIX) WINEDEBUG=-all wineboot --init
	$(PACKAGING)/bin/python -m ziglang cc -target x86_64-windows-gnu -shared -ladvapi32 -o $@ $<
