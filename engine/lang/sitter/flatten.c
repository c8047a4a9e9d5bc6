// Parses and flattens a tree in one call from Go, since a call across the
// boundary costs more than reading a node.

#include "arena.h"
#include "flatten.h"
#include "scanner.h"
#include <stdlib.h>

// These mirror tree_sitter/api.h of the version in go.mod.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { void *payload; uint32_t offset; bool has_error; } TSParseState;
typedef struct { void *payload; bool (*progress)(TSParseState *); } TSParseOptions;
typedef struct {
  void *payload;
  const char *(*read)(void *, uint32_t, TSPoint, uint32_t *);
  int encoding;
  void *decode;
} TSInput;

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_with_options(void *, const void *, TSInput, TSParseOptions);
TSNode ts_tree_root_node(const void *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// A parse may spend this much, in proportion to its text. Work is counted and
// never timed, so that a file gets the same reading on a busy machine.
enum {
  BASE_BYTES = 32 << 20, BYTES_PER_BYTE = 400,
  BASE_STEPS = 2000, BYTES_PER_STEP = 8, // the runtime reports every 100 operations
  BASE_READS = 4000, READS_PER_CHUNK = 200, CHUNK = 1024,
  MAX_DEPTH = 2000,
};

// The binding's allocator calls back into Go, which costs a third of a parse.
void flat_setup(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }

typedef struct {
  const char *text;
  uint32_t length;
  int64_t steps_left, reads_left;
  size_t max_bytes;
} job;

// Text is handed out in chunks so that a scanner that rereads it can be stopped.
static const char *read_chunk(void *payload, uint32_t offset, TSPoint point, uint32_t *size) {
  job *j = payload;
  (void)point;
  *size = 0;
  if (offset >= j->length || --j->reads_left < 0) return "";
  *size = j->length - offset < CHUNK ? j->length - offset : CHUNK;
  return j->text + offset;
}

static bool over_budget(TSParseState *state) {
  job *j = state->payload;
  return scanner_overflowed() || --j->steps_left < 0 || j->reads_left < 0 || arena_size() > j->max_bytes;
}

// Fills nodes in preorder, and returns how many, or 0 if the tree is too deep.
static uint32_t flatten(TSTreeCursor *cursor, flat_node *nodes, uint32_t capacity) {
  uint32_t open[MAX_DEPTH], depth = 0, count = 0;
  while (count < capacity) {
    TSNode node = ts_tree_cursor_current_node(cursor);
    nodes[count] = (flat_node){ts_node_symbol(node), ts_tree_cursor_current_field_id(cursor),
                               ts_node_start_byte(node), ts_node_end_byte(node), count + 1};
    count++;
    if (ts_tree_cursor_goto_first_child(cursor)) {
      if (depth == MAX_DEPTH) return 0;
      open[depth++] = count - 1;
      continue;
    }
    while (!ts_tree_cursor_goto_next_sibling(cursor)) {
      if (!ts_tree_cursor_goto_parent(cursor)) return count;
      nodes[open[--depth]].next = count;
    }
  }
  return 0;
}

// The caller frees the nodes. There are none if the parse went over budget.
flat_tree flat_parse(const void *language, const char *text, uint32_t length) {
  job j = {text, length, BASE_STEPS + length / BYTES_PER_STEP, BASE_READS + (int64_t)length / CHUNK * READS_PER_CHUNK,
           BASE_BYTES + (size_t)length * BYTES_PER_BYTE};
  flat_tree flat = {NULL, 0};
  void *parser = ts_parser_new();
  language_copy guarded;
  ts_parser_set_language(parser, guard_scanner(language, &guarded));
  void *tree = ts_parser_parse_with_options(parser, NULL, (TSInput){&j, read_chunk, 0, NULL}, (TSParseOptions){&j, over_budget});
  if (tree != NULL && j.reads_left >= 0 && !scanner_overflowed()) {
    TSNode root = ts_tree_root_node(tree);
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    uint32_t capacity = ts_node_descendant_count(root);
    flat.nodes = malloc(capacity * sizeof(flat_node));
    if (flat.nodes == NULL) abort();
    flat.count = flatten(&cursor, flat.nodes, capacity);
    ts_tree_cursor_delete(&cursor);
  }
  ts_parser_delete(parser); // for its scanner, whose memory is not the arena's
  arena_release();
  return flat;
}
