package mask

import "strings"

var (
	// lineStart is a line's indentation, and what may come before a key.
	lineStart = lazy(`^[ \t]*(?:- +)*(?:export +)?`)
	// keyStart is a key and its separator. A colon needs a space after it, or user:password would be one.
	keyStart = lazy(`^["']?([A-Za-z_][\w./\[\]-]*)["']?[ \t]*(=+|:(?:[ \t]|$))`)
	// blockHeader says that a YAML value starts on the next line.
	blockHeader = lazy(`^[|>][+-]?\d?$`)
)

// settings masks lines of YAML, dotenv, properties, INI and their like: a key is
// shown, and all that follows it is a value.
func (c *cover) settings(s span, yaml bool) {
	var escaped, inQuotes bool // whether the last line's value goes on
	for start := s.start; start < s.end; {
		end := c.until(span{start, s.end}, "\n")
		line := c.trim(span{start + len(lineStart().FindString(c.text[start:end])), end})
		if escaped || inQuotes {
			c.value(line, "")
		} else {
			c.setting(line, yaml)
		}
		escaped = strings.HasSuffix(c.at(line), `\`)
		inQuotes = inQuotes != (strings.Count(c.at(line), `"`)%2 == 1)
		start = end + 1
	}
}

func (c *cover) setting(line span, yaml bool) {
	if strings.HasPrefix(c.at(line), "#") {
		c.comment(line)
		return
	}
	key := ""
	if found := keyStart().FindStringSubmatch(c.at(line)); found != nil && isKey(found, yaml) {
		key, line = found[1], c.trim(span{line.start + len(found[0]), line.end})
	}
	switch text := c.at(line); {
	case yaml && blockHeader().MatchString(text):
	case yaml && isFlow(text):
		c.flow(line)
	default:
		c.scalar(c.withoutComment(line), key)
	}
}

// isKey tells a key from the start of a value that happens to hold a separator.
func isKey(found []string, yaml bool) bool {
	key, separator := found[1], found[2]
	inQuotedValue := strings.ContainsAny(found[0][:1], `"'`) && strings.Count(found[0], found[0][:1]) == 1
	switch {
	case looksRandom(key), strings.HasPrefix(separator, "=="):
		return false
	case yaml && separator == "=": // in a list of variables
		return key == strings.ToUpper(key) && !inQuotedValue
	}
	return !inQuotedValue
}

func isFlow(text string) bool {
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "{{")
}

// withoutComment drops a comment from the end of a value that has no quotes after it.
func (c *cover) withoutComment(s span) span {
	before, comment, found := strings.Cut(c.at(s), " #")
	if !found || strings.ContainsAny(comment, `"'@`) {
		return s
	}
	c.comment(span{s.start + len(before), s.end})
	return c.trim(span{s.start, s.start + len(before)})
}

// scalar masks one value, which may be in quotes.
func (c *cover) scalar(s span, key string) {
	if text := c.at(s); len(text) > 1 && strings.IndexByte(`"'`, text[0]) >= 0 && text[len(text)-1] == text[0] {
		s = span{s.start + 1, s.end - 1}
	}
	namesSetting := (key == "name" || key == "key") && variableName().MatchString(c.at(s))
	if !namesSetting {
		c.value(s, key)
	}
}

// flowItem is a key, a scalar or a bracket of YAML's one-line form.
var flowItem = lazy(`["']?([A-Za-z_][\w./-]*)["']?: |"(?:\\.|[^"\\])*"|'(?:''|[^'])*'|(?:\$\{[^}]*\}|[^\s,\[\]{}])(?:\$\{[^}]*\}|[^,\[\]{}])*`)

// flow masks YAML such as {host: db, args: [-p, x]}.
func (c *cover) flow(s span) {
	key := ""
	for _, item := range flowItem().FindAllStringSubmatchIndex(c.at(s), -1) {
		if item[2] >= 0 {
			key = c.at(s)[item[2]:item[3]]
			continue
		}
		c.scalar(c.trim(span{s.start + item[0], s.start + item[1]}), key)
		key = ""
	}
}

// markupItem is a comment, a tag's opening, an attribute, a tag's end, or text.
var markupItem = lazy(`(?s)^(?:(<!--.*?(?:-->|$))|<[/?]?([A-Za-z][\w:.-]*)|\s+([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')|(\s*[/?]?>)|.[^<]*)`)

// markup masks XML: the names of elements and attributes are shown.
func (c *cover) markup(s span) {
	element, inTag := "", false
	for s.start < s.end {
		item := markupItem().FindStringSubmatch(c.at(s))
		whole := span{s.start, s.start + len(item[0])}
		switch {
		case item[1] != "":
			c.comment(whole)
		case item[2] != "":
			element, inTag = item[2], true
		case item[3] != "" && inTag:
			c.scalar(span{whole.end - len(item[4]), whole.end}, item[3])
		case item[5] != "" && inTag:
			inTag = false
		default:
			whole.end = c.until(span{s.start + 1, s.end}, "<")
			c.value(c.trim(whole), element)
		}
		s.start = whole.end
	}
}
