package manifest

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// sketch writes a template out as YAML documents, each line where it was.
func (r *reader) sketch(text string, tree *parse.Tree, everyBranch bool) []string {
	s := sketcher{reader: r, source: text, lines: indexLines(text), line: 1, everyBranch: everyBranch}
	s.list(tree.Root, newScope())
	return strings.Split(s.out.String(), "\n---")
}

type sketcher struct {
	*reader
	source      string
	lines       lineStarts
	everyBranch bool
	out         strings.Builder
	line        int  // the line that out has reached
	started     bool // whether that line has more than spaces
}

func (s *sketcher) list(list *parse.ListNode, in scope) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *parse.TextNode:
			s.write(int(n.Pos), string(n.Text))
		case *parse.ActionNode:
			if value := in.pipe(n.Pipe); len(n.Pipe.Decl) == 0 && !writesBlock(n.Pipe) {
				s.hole(n, value)
			} else if len(n.Pipe.Decl) == 0 && strings.Contains(n.String(), "toYaml") {
				s.noteCopy(n.Pipe, in)
			}
		case *parse.TemplateNode:
			s.hole(n, in.node(n))
		default:
			s.branch(n, in)
		}
	}
}

func (s *sketcher) branch(n parse.Node, in scope) {
	branch := branchOf(n)
	switch {
	case branch == nil:
	case s.inLine(n) && isOneLine(branch):
		s.hole(n, in.node(n))
	default:
		if branch.NodeType == parse.NodeRange && len(branch.Pipe.Decl) == 2 {
			s.noteCopy(branch.Pipe, in)
		}
		s.list(branch.List, in.enter(branch))
		if s.everyBranch {
			s.list(branch.ElseList, in)
		}
	}
}

// inLine reports whether text stands before n on its line.
func (s *sketcher) inLine(n parse.Node) bool {
	return s.started && s.lines.line(int(n.Position())) == s.line
}

// hole stands for an expression in a value. One that starts a line is a key or
// a block of its own, which nothing can stand for.
func (s *sketcher) hole(n parse.Node, value summary.Value) {
	start := int(n.Position())
	if end := endOf(s.source, start, "}}"); s.inLine(n) || strings.HasPrefix(s.source[end:], ":") {
		s.write(start, s.cut(n.String(), value))
	}
}

// write puts text on the line that it has in the source, undoing the trimming
// that {{- and -}} ask for.
func (s *sketcher) write(offset int, text string) {
	if text == "" {
		return
	}
	if line := s.lines.line(offset); line > s.line {
		s.out.WriteString(strings.Repeat("\n", line-s.line))
		before := s.source[s.lines[line-1]:offset]
		s.out.WriteString(before[:len(before)-len(strings.TrimLeft(before, " "))])
		s.line, s.started = line, false
	}
	s.out.WriteString(text)
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		s.line, s.started, text = s.line+strings.Count(text, "\n"), false, text[last:]
	}
	s.started = s.started || strings.TrimSpace(text) != ""
}

// writesBlock reports whether an action writes several lines of YAML.
func writesBlock(pipe *parse.PipeNode) bool {
	return slices.ContainsFunc(pipe.Cmds, func(command *parse.CommandNode) bool {
		function, ok := command.Args[0].(*parse.IdentifierNode)
		return ok && slices.Contains([]string{"toYaml", "nindent", "indent"}, function.Ident)
	})
}

func isOneLine(branch *parse.BranchNode) bool {
	return !strings.Contains(branch.String(), "\n")
}
