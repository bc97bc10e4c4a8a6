// The skerry program: finds the command and runs it.
#include "options/manual.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const command *find_command(const char *name) {
    for (int i = 0; commands[i]; i++)
        if (!strcmp(commands[i]->name, name)) return commands[i];
    return NULL;
}

static int refuse_command(const char *name) {
    suggestion search = {name};
    for (int i = 0; commands[i]; i++) offer_word(&search, commands[i]->name);
    if (search.best)
        report("unknown command '%s'; did you mean '%s'?", name, search.best);
    else
        report("unknown command '%s'; 'skerry --help' lists them", name);
    return EXIT_USAGE;
}

static int answer_help(const char *topic) {
    const command *named = topic ? find_command(topic) : NULL;
    if (topic && !named) return refuse_command(topic);
    if (named)
        print_help(named);
    else
        print_overview(stdout);
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv) {
    running_command = find_command(basename(argv[0]));
    if (running_command && running_command->answers_to_program_name)
        return running_command->run(argc, argv);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    running_command = find_command(word);
    if (running_command) return running_command->run(argc - 1, argv + 1);
    const bool asks_help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
    if (argc > 2 + asks_help && (asks_help || *word == '-')) {
        report("unexpected argument '%s' after %s", argv[2 + asks_help], word);
        return EXIT_USAGE;
    }
    if (asks_help) return answer_help(argv[2]);
    if (!strcmp(word, "--version"))
        printf("skerry %s\n", skerry_version());
    else if (!strcmp(word, "--man-page"))
        print_man_page();
    else if (!strcmp(word, "--bash-completion"))
        print_bash_completion();
    else
        return refuse_command(word);
    return EXIT_SUCCESS;
}

// The next file to be opened would take a closed stream's number, and get its text. A stand-in that
// is open the wrong way fails as the closed stream would.
static void occupy_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", stream ? O_RDONLY : O_WRONLY) != stream)
            exit(EXIT_WORK_FAILED);
}

int main(int argc, char **argv) {
    occupy_closed_streams();
    end_program(dispatch(argc, argv));
}
