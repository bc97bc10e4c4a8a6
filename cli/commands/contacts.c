// skerry label --contacts: which objects touch.
#include "commands/contacts.h"

#include <string.h>

// Instances have no labels but the input itself, which the library takes as it is.
void check_contact_options(const settings *asked) {
    if (!asked->contacts || !asked->instances) return;
    if (!is_by_value(asked) || has_filter(asked) || asked->labelling.fill_holes ||
        asked->labelling.no_background || asked->background_colour.given ||
        scalar_value(asked->labelling.background) != 0)
        usage_error("--contacts with --instances takes the input's values as they are, with 0 as "
                    "the background: run skerry clean first to filter or fill them");
}

bool find_contacts(const image_batch *call) {
    skerry_contacts_options options = {call->options.label.execution};
    memcpy(options.spacing, call->options.spacing, sizeof options.spacing);
    for (size_t i = 0; i < call->count; i++) {
        job_image *image = call->images[i];
        const skerry_array *labels = call->asked->instances ? &image->input : &image->output;
        if (call->asked->instances && scalar_value(image->background) != 0)
            return FAIL("--contacts with --instances needs 0 as the background");
        release_measurements(image->contacts); // from a try in a larger batch
        image->contacts = create_contacts(labels->type);
        if (!image->contacts) return false;
        const skerry_status status =
            skerry_contacts(call->context, labels, 1, &image->contacts->table, &options);
        if (image->contacts->out_of_memory) return false;
        if (status) return FAIL("%s", skerry_error_message());
    }
    return true;
}
