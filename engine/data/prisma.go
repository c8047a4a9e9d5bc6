package data

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A prismaModel is one block of a schema.prisma.
type prismaModel struct {
	name, table string
	fields      []prismaField
}

// A prismaField has a column if it is mapped to one of another name.
type prismaField struct {
	line                   int
	name, typeName, column string
}

func readPrisma(text string) (all []*prismaModel) {
	var current *prismaModel
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "//")
		words := strings.Fields(line)
		_, mapped, _ := strings.Cut(line, "@map(")
		_, mapped, _ = strings.Cut(mapped, `"`)
		mapped, _, _ = strings.Cut(mapped, `"`)
		switch {
		case len(words) >= 2 && words[0] == "model" && current == nil:
			name := strings.TrimSuffix(words[1], "{")
			current = &prismaModel{name: name, table: name}
			all = append(all, current)
		case len(words) == 0 || current == nil:
		case words[0] == "}":
			current = nil
		case strings.HasPrefix(words[0], "@@map"):
			current.table = mapped
		case len(words) > 1 && !strings.HasPrefix(words[0], "@@"):
			current.fields = append(current.fields, prismaField{i + 1, words[0], strings.TrimRight(words[1], "[]?"), mapped})
		}
	}
	return all
}

// prismaTables returns the table of the model that a call's receiver is named for, and
// records a read of each relation that the call includes. On a receiver that nothing binds,
// such as a transaction's, only a model of the schema counts.
func (e *evaluator) prismaTables(s sink, args arguments, p proof) []flow.Value {
	member := s.call.Callee.Owner()
	if member = flow.MadeBy(s.file, member); member.Kind != summary.Member {
		return nil
	}
	hasKeywords := len(expressions(args, []string{"where", "data"})) > 0
	if isPrismas := p == bound || hasKeywords || strings.HasSuffix(s.method(), "Many"); !isPrismas {
		return nil
	}
	m := e.prismaModel(s.file.Path, member.Text)
	switch {
	case m == nil && p == bound:
		return flow.Literal(member.Text)
	case m == nil:
		return nil
	}
	for _, included := range expressions(args, []string{"include", "select"}) {
		for _, field := range m.fields {
			if _, isIncluded := flow.Argument(included.Parts, field.name); !isIncluded {
				continue
			}
			if related := e.prismaModel(s.file.Path, field.typeName); related != nil {
				e.addTables(s, flow.Literal(related.table), reads, false)
			}
		}
	}
	return flow.Literal(m.table)
}

// prismaModel finds a model in the schema nearest to a file that has it, or returns nil.
func (e *evaluator) prismaModel(file, name string) (found *prismaModel) {
	nearest := -1
	for _, schema := range e.Manifests(e.Reader) {
		if path.Ext(schema) != ".prisma" || commonFolders(schema, file) <= nearest {
			continue
		}
		for _, m := range e.prismaSchema(schema) {
			if strings.EqualFold(m.name, name) {
				found, nearest = m, commonFolders(schema, file)
			}
		}
	}
	return found
}

func (e *evaluator) prismaSchema(file string) []*prismaModel {
	if _, isRead := e.prismaSchemas[file]; !isRead {
		e.prismaSchemas[file] = readPrisma(string(e.Reader.Text(file)))
	}
	return e.prismaSchemas[file]
}

func commonFolders(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return strings.Count(a[:same], "/")
}
