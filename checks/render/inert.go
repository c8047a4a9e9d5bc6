package render

import (
	"strings"
	"unicode/utf8"
)

// Inert makes untrusted text one line of Markdown that shows as written.
//
// Backslashes stop Markdown and HTML, but GitHub links mentions, issue numbers
// and bare URLs after it has undone them. Only code spans escape that, so a word
// that could be linked becomes one.
func Inert(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if bare := strings.TrimRight(word, ".,;"); linkable(bare) {
			words[i] = Code(bare) + word[len(bare):]
		} else {
			words[i] = escapeMarkdown(Visible(word), i == 0)
		}
	}
	return strings.Join(words, " ")
}

func linkable(word string) bool {
	lower := strings.ToLower(word)
	if linksOnGitLab(word) {
		return true
	}
	return strings.ContainsAny(word, "@#$") || strings.Contains(strings.TrimRight(word, ":"), ":") || strings.Count(word, ":") > 1 ||
		strings.Contains(lower, "www.") || strings.Contains(lower, "gh-")
}

// linksOnGitLab knows a merge request, as in !12, and a milestone, as in %name.
func linksOnGitLab(word string) bool {
	for i := range len(word) - 1 {
		startsWord := i == 0 || !isAlphanumeric(word[i-1])
		isNumber := '0' <= word[i+1] && word[i+1] <= '9'
		if word[i] == '!' && isNumber || word[i] == '%' && startsWord {
			return true
		}
	}
	return false
}

func escapeMarkdown(word string, startsLine bool) string {
	special := "\\`*_[]<>&~|"
	if startsLine && strings.Trim(word, "0123456789.)+-=") == "" {
		special += ".)+-=" // a list marker, a rule or a heading's underline
	}
	var b strings.Builder
	for i, r := range word {
		// Within a word an underscore is no emphasis, and names read better bare.
		inWord := r == '_' && i > 0 && i+1 < len(word) && isAlphanumeric(word[i-1]) && isAlphanumeric(word[i+1])
		if strings.ContainsRune(special, r) && !inWord {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// Code makes untrusted text a code span on one line. It is not safe in a table,
// where a | ends the cell even inside a span.
func Code(text string) string {
	text = Visible(text)
	ticks := backticks(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Fence makes untrusted text a code block, which ends with a line break.
func Fence(text string) string {
	text = strings.Join(visibleLines(text), "\n")
	ticks := backticks(text, 3)
	return ticks + "text\n" + text + "\n" + ticks + "\n"
}

// backticks returns a run of at least the given length that is longer than any in text.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// clip shortens text to about limit bytes, at a character's boundary.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
