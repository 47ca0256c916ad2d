/* Runs a fuzz target on the files named, without libFuzzer. */
#include "tests/fuzz/harness.h"

int main(int argc, char **argv)
{
    static uint8_t data[1 << 16];
    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        fflush(stdout);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        size_t size = fread(data, 1, sizeof data, file);
        REQUIRE(feof(file));
        fclose(file);
        LLVMFuzzerTestOneInput(data, size);
    }
    return argc < 2;
}
