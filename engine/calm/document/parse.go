package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one document, far above what people write.
const (
	MaxBytes = 16 << 20
	// maxExpanded bounds the text that YAML's aliases stand for.
	maxExpanded = 4 * MaxBytes
	maxDepth    = 200
	maxValues   = 2_000_000
)

// An Error says why a text is not a document.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Parse reads a document in UTF-8, or in UTF-16 with a byte order mark. Text
// that opens with a brace is JSON unless the name says YAML; the rest is YAML.
func Parse(name string, data []byte) (*Value, *Error) {
	if len(data) > MaxBytes {
		return nil, &Error{1, fmt.Sprintf("the file is larger than %d MB", MaxBytes>>20)}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, &Error{1, err.Error()}
	}
	if json.Valid(data) {
		return parseJSON(string(data))
	}
	if ext := strings.ToLower(path.Ext(name)); ext != ".yaml" && ext != ".yml" && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, jsonError(data)
	}
	return parseYAML(data)
}

func jsonError(data []byte) *Error {
	err := json.Unmarshal(data, new(json.RawMessage))
	line := 1
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
	}
	return syntaxError("JSON", data, line, err.Error())
}
