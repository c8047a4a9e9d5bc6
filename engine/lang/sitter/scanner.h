#include <stdbool.h>
#include <stdint.h>

// This mirrors TSLanguage in tree_sitter/parser.h of the version in go.mod.
typedef struct {
  uint32_t abi_version, counts[8];
  uint16_t max_alias_sequence_length;
  const void *tables[13], *lex_functions[2];
  uint16_t keyword_capture_token;
  struct {
    const void *states, *symbol_map, *create, *destroy, *scan;
    unsigned (*serialize)(void *, char *);
    const void *deserialize;
  } scanner;
  const void *primary_state_ids;
  struct {
    const void *name, *reserved_words;
    uint16_t max_reserved_word_set_size;
    uint32_t supertype_count;
    const void *supertype_tables[3];
    uint8_t metadata[3];
  } since_abi_15;
} language_copy;

// guard_scanner fills copy with a language whose scanner cannot overflow, for one
// parse on this thread, and returns it.
const void *guard_scanner(const void *language, language_copy *copy);

// scanner_overflowed reports whether that parse must be thrown away.
bool scanner_overflowed(void);
