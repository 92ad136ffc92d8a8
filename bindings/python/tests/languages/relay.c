/* The C side of exchange.py, which describes the arguments. */

#include <stdio.h>
#include <stdlib.h>

#include "geomexp.h"

enum { PATH_SIZE = 4096, FILE_SIZE = 1 << 20 };

static uint8_t bytes[FILE_SIZE];

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s failed: %s\n", what, geomexp_last_error());
        exit(EXIT_FAILURE);
    }
}

#define CHECK(call) require((call) == GEOMEXP_OK, #call)

static size_t read_file(const char *path, void *out, size_t most) {
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    size_t size = fread(out, 1, most, file);
    require(fgetc(file) == EOF && fclose(file) == 0, path);
    return size;
}

static void write_file(const char *stem, const char *suffix, const void *data, size_t size) {
    char path[PATH_SIZE];
    require(snprintf(path, sizeof path, "%s%s", stem, suffix) < PATH_SIZE, stem);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, path);
}

static void save_and_free(geomexp_model *model, const char *stem, const char *suffix) {
    size_t size;
    CHECK(geomexp_model_save(model, bytes, sizeof bytes, &size));
    write_file(stem, suffix, bytes, size);
    geomexp_model_free(model);
}

int main(int argc, char **argv) {
    require(argc >= 5, "usage");
    size_t n = strtoul(argv[2], NULL, 10), d = strtoul(argv[3], NULL, 10);
    double *x = malloc(n * d * sizeof *x);
    int32_t *labels = malloc(n * sizeof *labels);
    require(x && labels && read_file(argv[1], x, n * d * sizeof *x) == n * d * sizeof *x, "rows");

    geomexp_clusterer *mixture;
    geomexp_model *model;
    CHECK(geomexp_mixture_new(3, &mixture));
    CHECK(geomexp_clusterer_set_int(mixture, "seed", 7));
    CHECK(geomexp_fit(mixture, x, n, d, NULL, &model));
    save_and_free(model, argv[4], "");

    for (int i = 5; i < argc; i++) {
        CHECK(geomexp_model_load(bytes, read_file(argv[i], bytes, sizeof bytes), &model));
        CHECK(geomexp_predict(model, x, n, d, labels, n));
        write_file(argv[i], ".labels", labels, n * sizeof *labels);
        save_and_free(model, argv[i], ".again");
    }
    geomexp_clusterer_free(mixture);
    free(labels);
    free(x);
    return EXIT_SUCCESS;
}
