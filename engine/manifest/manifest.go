// Package manifest reads deployment, build and settings files into summaries.
//
// Nothing is executed and no other file is consulted: a reference to a
// variable, a Helm value or another file stays a reference.
package manifest

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// Summarize reads the config file at a path for which [Reads] holds.
//
// A broken file is an error, which names the line, if its name or content
// shows that it deploys or configures a program. Any other broken file is data
// that sets nothing.
func Summarize(path string, src []byte) (*summary.File, error) {
	text := string(src)
	r := &reader{name: baseName(path), inTemplates: strings.Contains("/"+path, "/templates/"), limit: &budget{}}
	r.isRendered = hasTemplateSuffix(path) || hasJinja(text)
	config, err := r.read(syntaxOf(path), text)
	isBroken := err != nil && matters(path, text) && !isTemplate(path, text)
	if isBroken || isPastLimit(err) && (matters(path, text) || isNamedAsSettings(path)) {
		return nil, err
	}
	return &summary.File{Config: config}, nil
}

// A reader builds the summary of one file.
type reader struct {
	summary.Config
	name string // the file's name, in lower case and without a template suffix
	// inTemplates marks a file that Helm fills in.
	inTemplates bool
	// isRendered marks a file that some other tool fills in.
	isRendered bool
	// copies are the sections of values that a Helm template writes out whole.
	copies []copied
	// nesting counts the files that this one is embedded in.
	nesting int
	// holes are the template expressions that were cut out of the text.
	holes    []hole
	keyBytes int
	// limit is shared with the files embedded in this one.
	limit *budget
}

func (r *reader) read(parse syntax, text string) (summary.Config, error) {
	if parse == nil {
		return summary.Config{}, nil
	}
	if len(text) > maxSize {
		return summary.Config{}, tooLarge("its size is", maxSize)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if r.isRendered && (!r.inTemplates || !isHelmTemplate(text)) {
		text = r.cutTemplate(text)
	}
	if err := cmp.Or(parse(r, text), r.limit.err); err != nil {
		return summary.Config{}, err
	}
	if err := r.limit.spend(0, 1); err != nil {
		return summary.Config{}, err
	}
	if r.keyBytes > maxKeyBytes {
		return summary.Config{}, tooLarge("its keys add up", maxKeyBytes)
	}
	return r.Config, nil
}

// A syntax reads the text of one kind of file.
type syntax func(*reader, string) error

// matters reports whether a file that cannot be read may hide a setting.
func matters(path, text string) bool {
	if isWellKnown(baseName(path)) {
		return true
	}
	has := func(key string) bool { return strings.HasPrefix(text, key) || strings.Contains(text, "\n"+key) }
	return strings.Contains(text, "apiVersion") && strings.Contains(text, "metadata") || has("apiVersion:") && has("kind:") ||
		has("services:") && strings.Contains(text, "environment:")
}

// isTemplate reports whether some tool must fill in the file before it is valid.
func isTemplate(path, text string) bool {
	hasActions := strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "<%")
	return hasTemplateSuffix(path) || hasJinja(text) || hasActions && !isCompose(baseName(path))
}
