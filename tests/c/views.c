/* Views of data, names, advice and the sweep from C, on inputs small enough to solve by hand. */
#include "check.h"

static const char *const NAMES[] = {"a", "b"};

static geomexp_model *fit_to(const geomexp_data *data) {
    const size_t start[] = {0, 2};
    geomexp_clusterer *clusterer;
    geomexp_model *model;

    OK(geomexp_kmeans_new(2, &clusterer));
    OK(geomexp_clusterer_set_init_rows(clusterer, start, 2));
    OK(geomexp_fit_data(clusterer, data, &model));
    geomexp_clusterer_free(clusterer);
    return model;
}

/* The view holds (0, 0), (0, 1), (6, 0) and (6, 1). It is freed. */
static void holds_the_pairs(geomexp_data *data) {
    const int32_t weights[] = {3, 1, 1, 1};
    geomexp_model *model;
    double centers[4];

    OK(geomexp_data_set_array(data, "weights", weights, "i32", 4));
    model = fit_to(data);
    geomexp_data_free(data);
    OK(geomexp_model_centers(model, centers, 4));
    CHECK(centers[0] == 0 && centers[1] == 0.25 && centers[2] == 6 && centers[3] == 0.5);
    geomexp_model_free(model);
}

static void layouts_and_elements(void) {
    const double by_columns[] = {0, 0, 6, 6, 0, 1, 0, 1};
    const float padded[] = {0, 0, NAN, 0, 1, NAN, 6, 0, NAN, 6, 1};
    const uint8_t bytes[] = {0, 0, 0, 1, 6, 0, 6, 1};
    const int8_t signed_bytes[] = {0, 0, 0, 1, 6, 0, 6, 1};
    const uint16_t halves[] = {0, 0, 0, 0x3c00, 0x4600, 0, 0x4600, 0x3c00};
    const int64_t first[] = {0, 0, 6, 6};
    const int32_t second[] = {0, 1, 0, 1};
    geomexp_data *data;

    OK(geomexp_data_new(by_columns, "f64", 4, 2, 1, 4, &data));
    holds_the_pairs(data);
    OK(geomexp_data_new(padded, "f32", 4, 2, 3, 1, &data));
    holds_the_pairs(data);
    OK(geomexp_data_new(signed_bytes, "i8", 4, 2, 2, 1, &data));
    holds_the_pairs(data);
    OK(geomexp_data_new(halves, "f16", 4, 2, 2, 1, &data));
    holds_the_pairs(data);
    OK(geomexp_data_new(bytes, "u8", 4, 2, 2, 1, &data));
    FAILS(geomexp_data_set_column(data, 0, first, "i64"), GEOMEXP_ERROR_ARGUMENT, "matrix");
    FAILS(geomexp_data_set_array(data, "weight", first, "i64", 4), GEOMEXP_ERROR_ARGUMENT, "\"weight\"");
    holds_the_pairs(data);
    OK(geomexp_data_new(NULL, "f64", 4, 2, 0, 0, &data));
    OK(geomexp_data_set_column(data, 1, second, "i32_na"));
    OK(geomexp_data_set_column(data, 0, first, "i64"));
    FAILS(geomexp_data_set_column(data, 2, first, "i64"), GEOMEXP_ERROR_SHAPE, "column is 2");
    holds_the_pairs(data);
    FAILS(geomexp_data_new(bytes, "f8", 4, 2, 2, 1, &data), GEOMEXP_ERROR_ARGUMENT, "\"f8\"");
}

static void names_and_advice(void) {
    const double x[] = {0, 0, 0, 1, 6, 0, 6, 1};
    const char *const others[] = {"b", "id", "a"};
    int32_t fresh[] = {0, INT32_MIN, 5}, label;
    geomexp_data *data;
    geomexp_model *model;
    size_t positions[2], size, row, column;
    double losses[2];
    char advice[200];

    OK(geomexp_match_columns(NAMES, 2, others, 3, "init", positions, 2));
    CHECK(positions[0] == 2 && positions[1] == 0);
    FAILS(geomexp_match_columns(NAMES, 2, others, 2, "init", positions, 2), GEOMEXP_ERROR_ARGUMENT,
          "init has no column \"a\"");

    OK(geomexp_data_new(x, "f64", 4, 2, 2, 1, &data));
    model = fit_to(data);
    OK(geomexp_model_advice(model, "r", advice, sizeof advice, &size));
    CHECK(!strcmp(advice, "Column 1 holds 97.3% of the variance; scale = TRUE gives the others a say."));
    CHECK(size == strlen(advice) + 1);
    FAILS(geomexp_model_advice(model, "cobol", NULL, 0, &size), GEOMEXP_ERROR_ARGUMENT, "\"cobol\"");
    geomexp_model_free(model);
    OK(geomexp_data_set_column_names(data, NAMES, 2));
    model = fit_to(data);
    geomexp_data_free(data);

    OK(geomexp_data_new(fresh, "i32_na", 1, 3, 3, 1, &data));
    OK(geomexp_data_set_column_names(data, others, 3));
    OK(geomexp_predict_data(model, data, &label, 1));
    OK(geomexp_predict_values(model, data, "losses", losses, 2, &size));
    CHECK(label == 1 && size == 2 && losses[0] == 25.25 && losses[1] == 1.25);
    fresh[2] = INT32_MIN;
    FAILS(geomexp_predict_data(model, data, &label, 1), GEOMEXP_ERROR_NOT_FINITE, "column 2 (\"a\")");
    CHECK(strstr(geomexp_last_error_from_one(), "row 1, column 3 (\"a\")") != NULL);
    CHECK(geomexp_last_error_cell(&row, &column) && row == 0 && column == 2);
    geomexp_data_free(data);
    geomexp_model_free(model);
}

static void sweep(void) {
    const double x[] = {0, 2, 10, 12};
    const size_t ks[] = {2, 1, 5}, len = 3 * GEOMEXP_SWEEP_COLUMNS;
    double table[3][GEOMEXP_SWEEP_COLUMNS];
    geomexp_clusterer *clusterer;
    geomexp_data *data;
    const char *rule;
    size_t k;

    OK(geomexp_kmeans_new(1, &clusterer));
    OK(geomexp_data_new(x, "f64", 4, 1, 1, 1, &data));
    OK(geomexp_sweep_k(clusterer, data, ks, 3, GEOMEXP_MEASURE_SILHOUETTE, 0, 0, *table, len));
    CHECK(table[0][0] == 2 && table[1][0] == 1 && table[2][0] == 5);
    CLOSE(table[0][1], 4);
    CLOSE(table[1][1], 104);
    CLOSE(table[0][2], (9.0 / 11 + 7.0 / 9) / 2);
    CHECK(isnan(table[0][3]) && isnan(table[0][5]) && isnan(table[1][2]) && isnan(table[2][1]));
    /* Four rows cannot show more than one population does. */
    OK(geomexp_suggested_k(*table, 3, &k, &rule));
    CHECK(k == 1 && !strcmp(rule, "evidence"));
    for (size_t i = 0; i < 3; i++) table[i][6] = NAN;
    OK(geomexp_suggested_k(*table, 3, &k, &rule));
    CHECK(k == 2 && !strcmp(rule, "silhouette"));
    FAILS(geomexp_suggested_k(table[1], 1, &k, &rule), GEOMEXP_ERROR_UNSUPPORTED, "three values");
    FAILS(geomexp_sweep_k(clusterer, data, ks, 3, 4, 0, 0, *table, len), GEOMEXP_ERROR_ARGUMENT, "measures is 4");
    geomexp_data_free(data);
    geomexp_clusterer_free(clusterer);
}

static void sparse(void) {
    /* The rows (1, 1, 0), (9, 9, 0), (0, 0, 2) and (0, 0, 7); then their columns, counted from 1. */
    const double values[] = {1, 1, 9, 9, 2, 7};
    const int32_t offsets[] = {0, 2, 4, 5, 6}, by_columns[] = {1, 9, 1, 9, 2, 7};
    const int64_t starts[] = {1, 3, 5, 7}, rows[] = {1, 2, 1, 2, 3, 4};
    int32_t columns[] = {0, 1, 0, 1, 2, 2}, labels[4];
    geomexp_clusterer *clusterer;
    geomexp_data *data, *turned;
    geomexp_model *model;

    OK(geomexp_kmeans_new(2, &clusterer));
    OK(geomexp_clusterer_set_string(clusterer, "metric", "cosine"));
    OK(geomexp_data_new_sparse(values, "f64", columns, offsets, "i32", 6, 4, 3, "csr", 0, &data));
    OK(geomexp_data_new_sparse(by_columns, "i32", rows, starts, "i64", 6, 4, 3, "csc", 1, &turned));
    OK(geomexp_fit_data(clusterer, data, &model));
    OK(geomexp_predict_data(model, turned, labels, 4));
    CHECK(labels[0] == labels[1] && labels[1] != labels[2] && labels[2] == labels[3]);
    columns[4] = 3;
    FAILS(geomexp_predict_data(model, data, labels, 4), GEOMEXP_ERROR_ARGUMENT, "row 2 of x has a value in column 3");
    CHECK(strstr(geomexp_last_error_from_one(), "row 3 of x has a value in column 4") != NULL);
    FAILS(geomexp_data_new_sparse(values, "f64", columns, offsets, "i32", 6, 4, 3, "coo", 0, &data),
          GEOMEXP_ERROR_ARGUMENT, "csr or csc");
    geomexp_data_free(data);
    geomexp_data_free(turned);
    geomexp_model_free(model);
    geomexp_clusterer_free(clusterer);
}

int main(void) {
    layouts_and_elements();
    names_and_advice();
    sweep();
    sparse();
    return 0;
}
