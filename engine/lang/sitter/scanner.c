// A grammar's scanner saves its state, such as the heredocs or indentations that
// are open, in a buffer of the parser's. Several check the buffer's size wrongly,
// or keep a length in one byte, and then abort the process. So the state is saved
// elsewhere first, and a parse whose state outgrows what a byte can count is given up.

#include "scanner.h"
#include <stddef.h>
#include <string.h>

enum { MAX_STATE = 255, SCRATCH = 8192 }; // the parser's own buffer holds 1024

static _Thread_local unsigned (*serialize)(void *, char *);
static _Thread_local bool overflowed;

static unsigned serialize_within_limit(void *scanner, char *buffer) {
  char scratch[SCRATCH];
  unsigned size = serialize(scanner, scratch);
  if (size > MAX_STATE) {
    overflowed = true;
    return 0; // every scanner reads this as its first state
  }
  memcpy(buffer, scratch, size);
  return size;
}

const void *guard_scanner(const void *language, language_copy *copy) {
  uint32_t abi_version = *(const uint32_t *)language;
  memset(copy, 0, sizeof *copy);
  memcpy(copy, language, abi_version >= 15 ? sizeof *copy : offsetof(language_copy, since_abi_15));
  serialize = copy->scanner.serialize;
  overflowed = false;
  if (serialize != NULL) copy->scanner.serialize = serialize_within_limit;
  return copy;
}

bool scanner_overflowed(void) { return overflowed; }
