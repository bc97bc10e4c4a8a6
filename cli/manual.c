// The overview, the man page and bash completion, all made from the tables of commands.
#include "manual.h"

#include "skerry.h"

#include <stdbool.h>
#include <string.h>

#define PURPOSE "exact, fast connected-component labelling on CPUs and NVIDIA GPUs"

static const struct {
    const char *title;
    const command *const *commands;
} groups[] = {{"Images", image_commands}, {"Devices", device_commands}};

enum { GROUPS = sizeof groups / sizeof *groups };

const command *command_at(int index) {
    for (int group = 0; group < GROUPS; group++)
        for (const command *const *entry = groups[group].commands; *entry; entry++)
            if (!index--) return *entry;
    return NULL;
}

void print_overview(FILE *stream) {
    fputs("Usage: skerry COMMAND [OPTIONS]\n\nSkerry does " PURPOSE ".\n", stream);
    for (int group = 0; group < GROUPS; group++) {
        if (*groups[group].commands) fprintf(stream, "\n%s:\n", groups[group].title);
        for (const command *const *entry = groups[group].commands; *entry; entry++)
            fprintf(stream, "  %-15s%s\n", (*entry)->name, (*entry)->summary);
    }
    fputs("\nRun 'skerry COMMAND --help' for a command's options and examples.\n"
          "'skerry --version', '--man-page' and '--bash-completion' print those.\n",
          stream);
}

// ---- The man page ----

static void print_roff(const char *before, const char *text, size_t length, const char *after) {
    printf("%s\\&", before); // so that a leading dot or quote is no request
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '-' || text[i] == '\\') putchar('\\');
        putchar(text[i] == '\\' ? 'e' : text[i]);
    }
    printf("%s\n", after);
}

// In a help text, a heading ends in a colon, and two spaces part an option from its meaning.
static void print_help_line(const char *line, size_t length, bool *in_option) {
    const size_t indent = strspn(line, " ");
    const char *text = line + indent, *end = line + length;
    const bool continues_option = *in_option && indent > 8;
    *in_option = continues_option || (indent && *text == '-');
    if (!length) {
        puts(".PP");
    } else if (!indent && end[-1] == ':' && length < 30) {
        print_roff("\\fI", text, length, "\\fP");
    } else if (*in_option && !continues_option) {
        const char *gap = memmem(text, end - text, "  ", 2);
        print_roff(".TP\n\\fB", text, (gap ? gap : end) - text, "\\fP");
        if (gap) print_roff("", gap + strspn(gap, " "), end - gap - strspn(gap, " "), "");
    } else if (continues_option || (!indent && strncmp(text, "Usage:", 6) != 0)) {
        print_roff("", text, end - text, "");
    } else {
        print_roff(".nf\n", line, length, "\n.fi");
    }
}

void print_man_page(void) {
    printf(".TH SKERRY 1 \"\" \"Skerry %s\" \"User Commands\"\n.nh\n.ad l\n", skerry_version());
    puts(".SH NAME\nskerry \\- " PURPOSE "\n.SH SYNOPSIS\n\\fBskerry\\fP COMMAND [OPTIONS]\n"
         ".SH COMMANDS");
    const command *entry;
    for (int i = 0; (entry = command_at(i)); i++) {
        printf(".SS skerry %s\n%s.\n.PP\n", entry->name, entry->summary);
        bool in_option = false;
        for (const char *line = entry->help, *end; *line; line = end + (*end == '\n')) {
            end = strchrnul(line, '\n');
            print_help_line(line, end - line, &in_option);
        }
    }
    puts(".SH EXIT STATUS\n0 for success, 1 when any work failed, and 2 for wrong usage.\n"
         "Results go to standard output; progress, notes and errors go to standard error.");
}

// ---- Completion ----

static void print_option_words(const command *entry) {
    printf("        %s) options='--help", entry->name);
    for (const struct option *known = entry->options; known && known->name; known++)
        printf(" --%s", known->name);
    puts("' ;;");
}

void print_bash_completion(void) {
    const command *entry;
    fputs("# bash completion for skerry. Where it offers nothing, bash offers file names.\n"
          "_skerry() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} options= words=\n"
          "    case ${COMP_WORDS[1]} in\n",
          stdout);
    for (int i = 0; (entry = command_at(i)); i++) print_option_words(entry);
    fputs("    esac\n"
          "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n"
          "        --background) words='none' ;;\n"
          "        --channel | --intensity-channel) words='red green blue alpha index' ;;\n"
          "        --device) words='auto cpu cuda' ;;\n"
          "        --format) words='npy png tif nii nii.gz raw' ;;\n"
          "        --label-type) words='uint16 int32 uint32 int64' ;;\n"
          "        --threshold) words='otsu' ;;\n"
          "        --dtype) words='",
          stdout);
    for (skerry_type type = SKERRY_BOOL; skerry_type_name(type); type++)
        printf("%s ", skerry_type_name(type));
    fputs("' ;;\n"
          "    esac\n"
          "    [[ $word == -* ]] && words=$options\n"
          "    ((COMP_CWORD == 1)) && words='--help --version",
          stdout);
    for (int i = 0; (entry = command_at(i)); i++) printf(" %s", entry->name);
    puts("'\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _skerry skerry");
}
