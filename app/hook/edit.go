package hook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// An edit is what a tool would do to one file.
type edit struct {
	// path is as the tool wrote it until it is located, and then absolute. So is
	// from: the file that a move starts from.
	path, from string
	// rewrite turns the old content, empty for a new file, into the new.
	rewrite func(old string) (string, error)
	deletes bool
	// opaque marks an edit whose result we cannot work out.
	opaque bool
}

// apply makes the edit in memory, on the files of the checkout at root.
func (e *edit) apply(files *tree.Overlay, root string) error {
	name := relative(root, e.path)
	switch {
	case e.deletes:
		files.Remove(name)
	case e.opaque:
		files.Withhold(name, errors.New("the tool does not show what it would write"))
	default:
		content, err := e.content(files, relative(root, cmp.Or(e.from, e.path)))
		if errors.Is(err, tree.ErrTooLarge) {
			files.Withhold(name, tree.ErrTooLarge) // which matters only if the file is one that is judged
			return nil
		}
		files.Write(name, []byte(content))
		return err
	}
	return nil
}

// content is what the edit makes of the file of that name.
func (e *edit) content(files tree.Tree, name string) (string, error) {
	old, err := currentText(files, name)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	content, err := e.rewrite(old)
	if err != nil {
		return "", fmt.Errorf("the edit does not fit %s: %w; read the file again", name, err)
	}
	return content, nil
}

func currentText(files tree.Tree, name string) (string, error) {
	entry, err := tree.Stat(files, name)
	if err != nil || entry.Kind != tree.File {
		return "", err
	}
	data, err := tree.ReadOne(files, entry)
	return string(tree.Text(data)), err
}

// A replacement swaps one text for another, under any host's spelling.
type replacement struct {
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
	OldStr    string `json:"old_str"`
	NewStr    string `json:"new_str"`
	OldVSCode string `json:"oldString"`
	NewVSCode string `json:"newString"`
	All       bool   `json:"replace_all"`
}

func (r replacement) after() string { return cmp.Or(r.NewString, r.NewStr, r.NewVSCode) }

func (r replacement) apply(text string) (string, error) {
	before, after := cmp.Or(r.OldString, r.OldStr, r.OldVSCode), r.after()
	if before == "" {
		return text + after, nil
	}
	if !strings.Contains(text, before) {
		// Agents write line feeds whatever the file has, and hosts make up for it.
		text, before = withoutCR(text), withoutCR(before)
	}
	if !strings.Contains(text, before) {
		before = withQuotesOf(text, before)
	}
	times := strings.Count(text, before)
	if !r.All {
		times = min(times, 1)
	}
	switch {
	case times == 0:
		return "", errors.New("the text to replace is not there")
	case len(text)+times*(len(after)-len(before)) > tree.MaxBlob:
		return "", tree.ErrTooLarge
	}
	return strings.Replace(text, before, after, times), nil
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// withQuotesOf returns the stretch of a text that differs from sought only in
// its curly quotes, as Claude Code finds it, or sought itself if there is none.
func withQuotesOf(text, sought string) string {
	before, _, found := strings.Cut(straightQuotes.Replace(text), straightQuotes.Replace(sought))
	if !found {
		return sought
	}
	start := utf8.RuneCountInString(before)
	return string([]rune(text)[start:][:utf8.RuneCountInString(sought)])
}

func withoutCR(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

type replacements []replacement

func (all replacements) apply(text string) (_ string, err error) {
	for _, r := range all {
		if text, err = r.apply(text); err != nil {
			return "", err
		}
	}
	return text, nil
}

// An insertion puts text after a line; line 0 is the top.
type insertion struct {
	line int
	text string
}

func (i insertion) apply(text string) (string, error) {
	lines := strings.Split(text, "\n")
	if i.line < 0 || i.line > len(lines) {
		return "", fmt.Errorf("there is no line %d", i.line)
	}
	return strings.Join(slices.Insert(lines, i.line, strings.TrimSuffix(i.text, "\n")), "\n"), nil
}
