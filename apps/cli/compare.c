/* heliograph compare */
#include "json_output.h"
#include "outputs.h"
#include "report.h"
#include "runners.h"

#include <inttypes.h>

static ExitCode check_difference_path(const Request *request)
{
    OutputCheck check = {0};
    outputs_protect_input(&check, request->operands[0]);
    outputs_protect_input(&check, request->operands[1]);
    outputs_check_side_image(&check, request->difference_path);
    return outputs_finish(&check);
}

static ExitCode print_comparison(const Request *request, const HelioComparison *result)
{
    if (request->json) {
        json_t *root = json_object();
        json_output_set_count(root, "pixels", result->pixels);
        json_output_set_count(root, "mismatched_pixels", result->mismatched_pixels);
        json_object_set_new(root, "tolerance", json_output_real(request->tolerance));
        json_object_set_new(root, "max_error", json_output_real(result->max_error));
        json_object_set_new(root, "rmse", json_output_real(result->rmse));
        json_object_set_new(root, "relmse", json_output_real(result->relative_mse));
        return json_output_write(root, NULL);
    }
    const double percent = 100.0 * (double)result->mismatched_pixels / (double)result->pixels;
    printf("mismatched pixels  %" PRIu64 " of %" PRIu64 " (%.4g%%) at tolerance %g\n",
           result->mismatched_pixels, result->pixels, percent, request->tolerance);
    printf("largest error      %.6g\n", result->max_error);
    printf("RMSE               %.6g\n", result->rmse);
    printf("relMSE             %.6g\n", result->relative_mse);
    return EXIT_OK;
}

static ExitCode compare_images(const Request *request, const HelioImage *image,
                               const HelioImage *reference)
{
    const char *path = request->difference_path;
    HelioComparison result;
    HelioImage difference = {0};
    HelioError error;
    if (!helio_image_compare(image, reference, request->tolerance, &result,
                             path ? &difference : NULL, &error)) {
        report_error("%s and %s: %s", request->operands[0], request->operands[1], error.message);
        return EXIT_FAILED;
    }
    const HelioFinishOptions as_stored = {.tone_mapper = HELIO_TONEMAP_NONE, .gamma = 1.0f};
    const bool written = !path || helio_image_write(&difference, path, &as_stored, &error);
    helio_image_free(&difference);
    if (!written)
        return report_failure(&error);
    const ExitCode code = print_comparison(request, &result);
    return result.mismatched_pixels > 0 ? EXIT_FAILED : code;
}

ExitCode run_compare(const Request *request)
{
    ExitCode code = request->difference_path ? check_difference_path(request) : EXIT_OK;
    if (code != EXIT_OK)
        return code;
    HelioImage image = {0};
    HelioImage reference = {0};
    HelioError error;
    if (helio_image_read(request->operands[0], &image, &error) &&
        helio_image_read(request->operands[1], &reference, &error))
        code = compare_images(request, &image, &reference);
    else
        code = report_failure(&error);
    helio_image_free(&image);
    helio_image_free(&reference);
    return code;
}
