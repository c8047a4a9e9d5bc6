package data

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// A prismaModel is one block of a schema.prisma.
type prismaModel struct {
	name, table string
	fields      []prismaField
}

// A prismaField has a column if it is mapped to one of another name.
type prismaField struct {
	line         int
	name, column string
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
		case !strings.HasPrefix(words[0], "@@"):
			current.fields = append(current.fields, prismaField{i + 1, words[0], mapped})
		}
	}
	return all
}

// prismaTable returns the table of a client's member, by the nearest schema above a file that has that model.
func (e *evaluator) prismaTable(file, member string) string {
	for dir := file; dir != ""; {
		dir = tree.Parent(dir)
		for _, schema := range []string{"prisma/schema.prisma", "schema.prisma"} {
			if schema = path.Join(dir, schema); e.Reader.Stat(schema) != tree.File {
				continue
			}
			all := readPrisma(string(e.Reader.Text(schema)))
			if i := slices.IndexFunc(all, func(m *prismaModel) bool { return strings.EqualFold(m.name, member) }); i >= 0 {
				return all[i].table
			}
		}
	}
	return member
}
