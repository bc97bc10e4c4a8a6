// skerry label --contacts: which objects touch.
#pragma once

#include "pipeline/job.h"

// Exits if other options would be lost on the contacts.
void check_contact_options(const settings *asked);

// Gives each image of a batch that has been labelled its table of contacts.
bool find_contacts(const image_batch *call);
