package mask

import "strings"

// prose shows a text that is itself the evidence, as a log's message is, without the
// parts that are written as data are:
//
//	"retrying with key=abc for %s"     "retrying with key=**** for %s"
//	"sent Bearer x9Kq2 to smtp://a:b@c"  "sent Bearer **** to smtp://****@c"
//	"#key == 'abc'"                    "#key == '****'"
func (c *cover) prose(s span) {
	previous := ""
	for s.start < s.end {
		word := span{s.start, c.until(s, whiteSpace)}
		text := c.at(word)
		pair := literalPair().FindStringSubmatchIndex(text)
		switch {
		case strings.Contains(text, "://"), introducesValue().MatchString(previous) && !startsPlaceholder().MatchString(text):
			c.value(word, "")
		case pair != nil:
			c.value(span{word.start + pair[2], word.end}, "")
		case isCode().MatchString(text):
			c.value(word, "")
		}
		previous, s.start = text, word.end+1
	}
}

var (
	// literalPair is key=value, where the value is no placeholder.
	literalPair = lazy(`\w==?(['"]?[\pL\d])`)
	// isCode is a word with a digit among its letters, but for the likes of utf8, S3 and %5d.
	isCode = lazy(`^[^%{$#]*(?:\pL{2}[^\s%{]*\d[^\s%{]*\pL{2}|\pL{4}\d|\d\pL{4})`)
	// introducesValue is a word after which a credential is written.
	introducesValue   = lazy(`(?i)^(?:bearer|basic|==|-p|--[\w-]+|[\w-]*(?:password|passwd|pwd|secret|token|key):)$`)
	startsPlaceholder = lazy(`^\W*(?:[%{$]|#\{|$)`)
)
