package hook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The markers of Codex's patch format, which is not a unified diff.
const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	endOfFile  = "*** End of File"
	addFile    = "*** Add File: "
	updateFile = "*** Update File: "
	deleteFile = "*** Delete File: "
	moveTo     = "*** Move to: "
)

// parseCodexPatch reads the patch in a text, which may be a shell command around it.
func parseCodexPatch(text string) ([]edit, error) {
	_, body, _ := strings.Cut(withoutCR(text), beginPatch)
	end := strings.LastIndex(body, endPatch)
	if end < 0 {
		return nil, fmt.Errorf("the patch lacks %q", endPatch)
	}
	var edits []edit
	for lines := strings.Split(strings.TrimSpace(body[:end]), "\n"); len(lines) > 0; {
		length, updates := 1, strings.HasPrefix(strings.TrimSpace(lines[0]), updateFile)
		for length < len(lines) && !startsFile(lines[length], updates) {
			length++
		}
		section, err := parseSection(strings.TrimSpace(lines[0]), lines[1:length])
		if err != nil {
			return nil, err
		}
		edits, lines = append(edits, section...), lines[length:]
	}
	return edits, nil
}

// startsFile allows an indented header, except in an update, where that is a line of context.
func startsFile(line string, inUpdate bool) bool {
	if !inUpdate {
		line = strings.TrimSpace(line)
	}
	return strings.HasPrefix(line, addFile) || strings.HasPrefix(line, updateFile) || strings.HasPrefix(line, deleteFile)
}

func parseSection(header string, lines []string) ([]edit, error) {
	if name, ok := strings.CutPrefix(header, deleteFile); ok {
		return []edit{{path: name, deletes: true}}, nil
	}
	name, adds := strings.CutPrefix(header, addFile)
	if !adds {
		if name, ok := strings.CutPrefix(header, updateFile); ok {
			return parseUpdate(name, lines)
		}
		return nil, fmt.Errorf("the patch has %q where a file should start", header)
	}
	var content strings.Builder
	for _, line := range lines {
		if line != "" && line[0] != '+' {
			return nil, fmt.Errorf("a line of the new file %s does not start with +", name)
		}
		content.WriteString(strings.TrimPrefix(line, "+") + "\n")
	}
	return []edit{{path: name, rewrite: func(string) (string, error) { return content.String(), nil }}}, nil
}

func parseUpdate(name string, lines []string) ([]edit, error) {
	target := name
	if len(lines) > 0 && strings.HasPrefix(lines[0], moveTo) {
		target, lines = strings.TrimSpace(strings.TrimPrefix(lines[0], moveTo)), lines[1:]
	}
	hunks, err := parseHunks(lines)
	if err != nil {
		return nil, fmt.Errorf("the patch of %s is malformed: %w", name, err)
	}
	if target == name {
		return []edit{{path: name, rewrite: hunks.apply}}, nil
	}
	return []edit{{path: target, from: name, rewrite: hunks.apply}, {path: name, deletes: true}}, nil
}

// A hunk has no line numbers. It follows the one before it, and its anchor.
type hunk struct {
	anchor        string
	before, after []string
	atEnd         bool
}

type hunks []hunk

func parseHunks(lines []string) (hunks, error) {
	for endsBlank(lines) {
		lines = lines[:len(lines)-1]
	}
	all := hunks{{}}
	for _, line := range lines {
		h := &all[len(all)-1]
		switch marker, text := line[:min(1, len(line))], line[min(1, len(line)):]; {
		case strings.HasPrefix(line, "@@"):
			all = append(all, hunk{anchor: strings.TrimSpace(line[len("@@"):])})
		case strings.TrimSpace(line) == endOfFile:
			h.atEnd = true
		case marker == "+":
			h.after = append(h.after, text)
		case marker == "-":
			h.before = append(h.before, text)
		case marker == " " || marker == "":
			h.before, h.after = append(h.before, text), append(h.after, text)
		default:
			return nil, errors.New("a line starts with none of space, + and -")
		}
	}
	return all, nil
}

func (all hunks) apply(text string) (string, error) {
	var done, rest, appended []string
	if text != "" {
		rest = strings.Split(strings.TrimSuffix(withoutCR(text), "\n"), "\n")
	}
	for _, h := range all {
		if h.anchor != "" {
			at := seek(rest, []string{h.anchor}, false)
			if at < 0 {
				return "", errors.New("the line that a hunk names after @@ is not there")
			}
			done, rest = append(done, rest[:at+1]...), rest[at+1:]
		}
		if len(h.before) == 0 {
			// Codex puts a hunk with no old lines at the end of the file.
			appended = append(appended, h.after...)
			continue
		}
		at := h.seek(rest)
		if at < 0 {
			return "", errors.New("the lines that a hunk replaces are not there")
		}
		done, rest = append(append(done, rest[:at]...), h.after...), rest[at+len(h.before):]
	}
	return strings.Join(slices.Concat(done, rest, appended), "\n") + "\n", nil
}

// seek finds the hunk's old lines. A blank last line that is not there is taken
// for the end of the hunk, and dropped from it.
func (h *hunk) seek(lines []string) int {
	at := seek(lines, h.before, h.atEnd)
	if at < 0 && endsBlank(h.before) && len(h.before) > 1 {
		if h.before = h.before[:len(h.before)-1]; endsBlank(h.after) {
			h.after = h.after[:len(h.after)-1]
		}
		return seek(lines, h.before, h.atEnd)
	}
	return at
}

func endsBlank(lines []string) bool { return len(lines) > 0 && lines[len(lines)-1] == "" }

// seek finds lines as Codex does: exactly, or else regardless of the spaces after
// them, then of those around them, then of typography.
func seek(lines, want []string, atEnd bool) int {
	last, first := len(lines)-len(want), 0
	if atEnd {
		first = max(0, last)
	}
	asWritten := func(line string) string { return line }
	trimEnd := func(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) }
	for _, plain := range []func(string) string{asWritten, trimEnd, strings.TrimSpace, typewritten} {
		for at := first; at <= last; at++ {
			if slices.EqualFunc(lines[at:at+len(want)], want, func(a, b string) bool { return plain(a) == plain(b) }) {
				return at
			}
		}
	}
	return -1
}

// typewritten is a line with only ASCII's dashes, quotes and spaces.
func typewritten(line string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case '‐' <= r && r <= '―', r == '−':
			return '-'
		case '‘' <= r && r <= '‛':
			return '\''
		case '“' <= r && r <= '‟':
			return '"'
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, strings.TrimSpace(line))
}
