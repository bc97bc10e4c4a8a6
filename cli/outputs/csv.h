// Text as a cell of a CSV file.
#pragma once

// The room that a text of so many bytes may take as a cell, with its guard.
#define CELL_ROOM(bytes) (2 * (bytes) + 4)

// A spreadsheet takes a cell that starts with = + - or @ for a formula, in some cases after blanks.
// With `guard` in front, it is text. Gives the end of the cell, where it has put a NUL.
char *put_text(char *to, const char *text, const char *guard);
