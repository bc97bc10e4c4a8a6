// The overview, help, the man page and bash completion, all made from the tables of commands.
#include "options/manual.h"

#include "options/sizes.h"

#include <string.h>

#define PURPOSE "exact, fast connected-component labelling on CPUs and NVIDIA GPUs"

extern const command label_command, clean_command, distance_command, expand_command,
    compare_command, sum_command, tasks_command, devices_command, bandwidth_command, check_command,
    device_query_command, bandwidth_test_command;

const command *const commands[] = {&label_command,
                                   &clean_command,
                                   &distance_command,
                                   &expand_command,
                                   &compare_command,
                                   &sum_command,
                                   &tasks_command,
                                   &devices_command,
                                   &bandwidth_command,
                                   &check_command,
                                   &device_query_command,
                                   &bandwidth_test_command,
                                   NULL};

void print_overview(FILE *stream) {
    fputs("Usage: skerry COMMAND [OPTIONS]\n\nSkerry does " PURPOSE ".\n\nImages:\n", stream);
    for (int i = 0; commands[i]; i++) {
        if (commands[i] == &sum_command) fputs("\nDevices:\n", stream);
        fprintf(stream, "  %-15s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nRun 'skerry COMMAND --help' for a command's options and examples.\n"
          "'skerry --version', '--man-page' and '--bash-completion' print those.\n",
          stream);
}

// ---- Help ----

enum { HELP_WIDTH = 96, MEANING_COLUMN = 25 };

// Such as "-o, --output PATH".
static phrase spell_option(const option_row *row) {
    const char *value = row->value ? row->value : "";
    return format_phrase("%s--%s%s%s", row->letter ? format_phrase("-%c, ", row->letter).text : "",
                         row->name, row->value && !has_optional_value(row) ? " " : "", value);
}

// The cursor stands at `indent`, and so does each further line.
static void print_wrapped(const char *text, int indent) {
    while ((int)strlen(text) > HELP_WIDTH - indent) {
        const char *space = memrchr(text, ' ', HELP_WIDTH - indent + 1);
        if (!space) break;
        printf("%.*s\n%*s", (int)(space - text), text, indent, "");
        text = space + 1;
    }
    puts(text);
}

void print_help(const command *self) {
    printf("Usage: skerry %s %s\n\n", self->name, self->usage);
    print_wrapped(self->description, 0);
    for (const option_group *group = self->groups; group->rows; group++) {
        if (group->title) printf("\n%s:\n", group->title);
        for (const option_row *row = group->rows; row->name; row++) {
            printf("  %-*s ", MEANING_COLUMN - 3, spell_option(row).text);
            print_wrapped(row->help, MEANING_COLUMN);
        }
    }
    printf("\nExamples:\n%s", self->examples);
}

// ---- The man page ----

static void print_roff(const char *before, const char *text, const char *after) {
    printf("%s\\&", before); // so that a leading dot or quote is no request
    for (; *text; text++) {
        if (*text == '-' || *text == '\\') putchar('\\');
        putchar(*text == '\\' ? 'e' : *text);
    }
    fputs(after, stdout);
}

static void print_section(const command *entry) {
    printf(".SS skerry %s\n%s.\n.PP\n\\fBskerry %s\\fP ", entry->name, entry->summary, entry->name);
    print_roff("", entry->usage, "\n");
    print_roff(".PP\n", entry->description, "\n");
    for (const option_group *group = entry->groups; group->rows; group++) {
        if (group->title) print_roff(".PP\n\\fI", group->title, ":\\fP\n");
        for (const option_row *row = group->rows; row->name; row++) {
            print_roff(".TP\n\\fB", spell_option(row).text, "\\fP\n");
            print_roff("", row->help, "\n");
        }
    }
    print_roff(".PP\n\\fIExamples:\\fP\n.nf\n", entry->examples, ".fi\n");
}

void print_man_page(void) {
    printf(".TH SKERRY 1 \"\" \"Skerry %s\" \"User Commands\"\n.nh\n.ad l\n", skerry_version());
    puts(".SH NAME\nskerry \\- " PURPOSE "\n.SH SYNOPSIS\n\\fBskerry\\fP COMMAND [OPTIONS]\n"
         ".SH COMMANDS");
    for (int i = 0; commands[i]; i++) print_section(commands[i]);
    puts(".SH EXIT STATUS\n0 for success, 1 when any work failed, and 2 for wrong usage.\n"
         "Results go to standard output; progress, notes and errors go to standard error.");
}

// ---- Completion ----

static void print_option_words(const command *entry) {
    const option_row *row;
    printf("        %s)\n            options='--help", entry->name);
    for (int i = 0; (row = option_at(entry, i)); i++) printf(" --%s", row->name);
    puts("'");
    for (int i = 0; (row = option_at(entry, i)); i++)
        if (row->kind && row->kind->words)
            printf("            [[ $before == --%s ]] && words='%s'\n", row->name,
                   row->kind->words);
    puts("            ;;");
}

void print_bash_completion(void) {
    fputs("# bash completion for skerry. Where it offers nothing, bash offers file names.\n"
          "_skerry() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local options= words=\n"
          "    case ${COMP_WORDS[1]} in\n",
          stdout);
    for (int i = 0; commands[i]; i++) print_option_words(commands[i]);
    fputs("    esac\n"
          "    [[ $word == -* ]] && words=$options\n"
          "    ((COMP_CWORD == 1)) && words='--help --version",
          stdout);
    for (int i = 0; commands[i]; i++) printf(" %s", commands[i]->name);
    puts("'\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\" | sort)\n"
         "}\n"
         "complete -o default -F _skerry skerry");
}
