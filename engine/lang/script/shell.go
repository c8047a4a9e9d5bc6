// Package script reads shell and SQL, for the destinations that they name. Each
// reader stops once its tree has more than [syntax.MaxWords].
package script

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// maxNesting is how deep substitutions are followed. Deeper ones are read as
// the commands of the one around them.
const maxNesting = 100

// Each language is known by its escape.
const (
	posix      = '\\'
	powerShell = '`'
	batch      = '^'
)

// A shell reads one of the languages in which a line is a command and its words.
type shell struct {
	syntax.Tree
	text string
	at   int
	// escape takes the meaning from the byte after it.
	escape byte
	// assigned holds the variables that the script has set so far. Any other
	// comes from the environment.
	assigned map[string]bool
	// heredocs are the tags of those whose bodies start on the next line.
	heredocs  []string
	strayTags int
	// unsure counts the ifs and loops that are open.
	unsure int
	depth  int
}

// Shell reads a POSIX shell script. A command is a call, and its words are the
// arguments.
func Shell(text string) *syntax.Tree { return read(text, posix) }

// PowerShell is [Shell] for PowerShell.
func PowerShell(text string) *syntax.Tree { return read(text, powerShell) }

// Batch is [Shell] for the Windows command prompt.
func Batch(text string) *syntax.Tree { return read(text, batch) }

func read(text string, escape byte) *syntax.Tree {
	s := &shell{text: text, escape: escape, assigned: map[string]bool{}}
	s.Root = s.commands(0)
	return &s.Tree
}

func (s *shell) rest() string { return s.text[s.at:] }

// skipTo moves to the next mark, or to the end of the text.
func (s *shell) skipTo(mark string) string {
	before, _, _ := strings.Cut(s.rest(), mark)
	s.at += len(before)
	return before
}

// commands reads up to and past the byte end.
func (s *shell) commands(end byte) *syntax.Node {
	all, parentheses := syntax.Make(syntax.Group, ""), 0
	for s.at < len(s.text) {
		conditional := strings.HasSuffix(s.text[:s.at], "&&") || strings.HasSuffix(s.text[:s.at], "||")
		if command := s.command(s.words(end)); command != nil && (conditional || s.unsure > 0) {
			all.Kids = append(all.Kids, syntax.Maybe(command))
		} else if command != nil {
			all.Kids = append(all.Kids, command)
		}
		if s.at == len(s.text) {
			break
		}
		separator := s.text[s.at]
		switch s.at++; {
		case separator == end && parentheses == 0:
			return all
		case separator == '(':
			parentheses++
		case separator == ')':
			parentheses = max(0, parentheses-1)
		case separator == '\n':
			s.skipHeredocs()
		}
	}
	return all
}

// words reads up to the separator that ends a command.
func (s *shell) words(end byte) (words []*syntax.Node) {
	for s.at < len(s.text) {
		switch rest := s.rest(); {
		case len(s.Words) > syntax.MaxWords:
			s.at = len(s.text)
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			s.at++
		case rest[0] == s.escape && strings.HasPrefix(strings.TrimPrefix(rest[1:], "\r"), "\n"):
			s.skipTo("\n")
			s.at++
		case strings.HasPrefix(rest, "<#") && s.escape == powerShell:
			s.skipTo("#>")
		case rest[0] == '#', s.escape == batch && words == nil && isRemark(rest):
			s.skipTo("\n")
		case strings.HasPrefix(rest, "<<") && !strings.HasPrefix(rest, "<<<"):
			s.heredocs = append(s.heredocs, s.heredocTag())
		case rest[0] == end || strings.IndexByte(separators, rest[0]) >= 0:
			return words
		default:
			words = append(words, s.word(end))
		}
	}
	return words
}

func isRemark(line string) bool {
	line = strings.TrimPrefix(line, "@")
	return strings.HasPrefix(line, "::") || strings.EqualFold(syntax.Identifier(line), "rem")
}

func (s *shell) heredocTag() string {
	const quotes = `"'\`
	rest := strings.TrimLeft(s.rest()[len("<<"):], "- \t"+quotes)
	tag := rest
	if end := strings.IndexAny(rest, " \t\r<>"+quotes+separators); end >= 0 {
		tag = rest[:end]
	}
	s.at = len(s.text) - len(strings.TrimLeft(rest[len(tag):], quotes))
	return tag
}

// maxStrayTags bounds the searches for the end of a heredoc that has none.
const maxStrayTags = 100

// skipHeredocs passes over their bodies. A tag that nothing ends, as in
// $((1<<n)), must not hide the rest of the script.
func (s *shell) skipHeredocs() {
	for _, tag := range s.heredocs {
		if tag != "" && s.strayTags < maxStrayTags && !s.skipPastLine(tag) {
			s.strayTags++
		}
	}
	s.heredocs = nil
}

func (s *shell) skipPastLine(tag string) (found bool) {
	end := s.at
	for line := range strings.Lines(s.rest()) {
		if end += len(line); strings.TrimSpace(line) == tag {
			s.at = end
			return true
		}
	}
	return false
}

// command lowers the words of one command: its assignments, and then its call.
func (s *shell) command(words []*syntax.Node) *syntax.Node {
	var steps []*syntax.Node
	for ; len(words) > 0; words = words[1:] {
		if len(words) > 2 && words[1].Text == "=" && words[0].Op != syntax.String && words[0].Text != "" {
			return s.assign(words[0].Text, s.assignedValue(words[2:])) // PowerShell's $name = value
		}
		if name, value := cutAssignment(words[0]); name != "" {
			steps = append(steps, s.assign(name, value).At(words[0].Start, words[0].End))
		} else if !s.keyword(words[0]) {
			break
		}
	}
	if len(words) > 0 {
		steps = append(steps, call(words))
	}
	if steps == nil {
		return nil
	}
	return syntax.Make(syntax.Group, "", steps...)
}

func (s *shell) assignedValue(words []*syntax.Node) *syntax.Node {
	if len(words) == 1 {
		return words[0]
	}
	return call(words)
}

func (s *shell) assign(name string, value *syntax.Node) *syntax.Node {
	s.assigned[name] = true
	return syntax.Make(syntax.Assign, "=", syntax.Make(syntax.Name, name), value)
}

func call(words []*syntax.Node) *syntax.Node {
	if command := words[0]; command.Op == syntax.String {
		command.Op, command.Text = syntax.Symbol, command.Text[strings.LastIndexByte(command.Text, '/')+1:]
	}
	return syntax.Make(syntax.Call, "", words...)
}

// keyword reports whether a word only leads up to the command.
func (s *shell) keyword(word *syntax.Node) bool {
	if word.Op != syntax.String {
		return false
	}
	switch strings.ToLower(word.Text) {
	case "if", "while", "until", "case", "for":
		s.unsure++
	case "fi", "done", "esac":
		s.unsure = max(0, s.unsure-1)
	case "then", "else", "elif", "do", "!", "{", "}", "time", "exec", "sudo", "env", "nohup", "command",
		"export", "local", "readonly", "declare", "set":
	default:
		return false
	}
	return true
}

// cutAssignment takes NAME=value apart.
func cutAssignment(word *syntax.Node) (name string, value *syntax.Node) {
	first := word
	if word.Op == syntax.Concat {
		first = word.Kids[0]
	}
	name = syntax.Identifier(first.Text)
	rest, ok := strings.CutPrefix(first.Text[len(name):], "=")
	if first.Op != syntax.String || !ok || name == "" {
		return "", nil
	}
	if first.Text = rest; rest == "" && len(word.Kids) == 2 {
		return name, word.Kids[1]
	}
	return name, word
}
