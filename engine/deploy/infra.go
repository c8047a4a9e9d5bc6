package deploy

import (
	"bytes"
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/infra"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A function is a workload that Terraform, CloudFormation or serverless.yml deploys.
type function struct {
	Deployed
	Env []infra.Setting
}

var infraLabel = index.KeyOf("declares infrastructure")

func infraLabels(_ string, declares bool) []index.Label {
	if !declares {
		return nil
	}
	return []index.Label{{Key: infraLabel}}
}

// mayDeclare picks the files whose names allow them to declare infrastructure.
func (d *Deployment) mayDeclare(paths []string) []string {
	return without(paths, func(name string) bool {
		return d.graph.Of(name).Ignored != "" || !infra.MayDeclare(name, func(string) bool { return true })
	})
}

func (s *state) declares(file string) bool {
	text := s.r.Text(file)
	return text != nil && infra.MayDeclare(file, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// Infrastructure reads all that the tree declares. The result belongs to the caller.
func (d *Deployment) Infrastructure(r *index.Reader) *infra.Infrastructure {
	return infra.Read(infraFiles{r}, d.declaring.Having(r, infraLabel))
}

type infraFiles struct{ r *index.Reader }

func (f infraFiles) Read(name string) ([]byte, bool) {
	text := f.r.Text(name)
	return text, text != nil
}

func (f infraFiles) List(dir string) (files []string) {
	if dir == "." {
		dir = ""
	}
	for _, entry := range f.r.List(dir) {
		if entry.Kind != tree.Dir {
			files = append(files, entry.Path)
		}
	}
	return files
}

func (s *state) findFunctions() (functions []function) {
	for _, w := range s.d.Infrastructure(s.r).Workloads {
		f := function{Deployed: Deployed{File: w.Site.Path, Context: w.Code}, Env: w.Env}
		if f.Component, _ = w.Node(s.Policy); path.Ext(w.Code) != "" {
			f.Context = path.Dir(w.Code)
		}
		for _, name := range w.Names {
			if !strings.Contains(name, fact.Hole) && f.Names == nil {
				f.Names = []string{plainName(name)}
			}
		}
		functions = append(functions, f)
	}
	return functions
}

// plainName spells a function's name as a host's: CreateOrderFunction is create-order.
func plainName(name string) string {
	if name == strings.ToLower(name) {
		return name
	}
	words := spell.Words(name)
	if len(words) > 1 && spell.Among(" function lambda fn ", spell.Last(words)) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, "-")
}

// functionVariables are those of all the functions that run a node.
func (s *state) functionVariables(node string) (variables []infra.Setting) {
	for _, f := range s.d.functions.Ask(s.r, "") {
		if f.Component == node {
			variables = append(variables, f.Env...)
		}
	}
	return variables
}

func (p *program) receiveFunctions() {
	for _, v := range p.d.functionEnv.Ask(p.r, p.component) {
		p.add(&entry{
			key: v.Key, value: literal(strings.ReplaceAll(v.Value, fact.Hole, address.Hole)), tier: deployed, variable: true, own: true,
			symbols: unset, trace: join([]fact.Step{{Site: v.Site, Note: "sets " + v.Key}}, v.Trace),
		})
	}
}
