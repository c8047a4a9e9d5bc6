// Package infra reads Terraform, CloudFormation, SAM and serverless.yml: the
// functions and tasks that they deploy, the data that those may reach, and the
// properties of every resource.
//
// It works in three steps. Each format's reader turns its files into resources,
// whose properties are values that are worked out on demand, from variables,
// locals, parameters and other resources, and that remember where they came from.
// The wiring then joins resources to workloads; it is written once, since the
// formats differ there in little but spelling. Last, [Infrastructure.Accesses] and
// [Infrastructure.Misconfigured] make facts under a policy.
//
// Take this Terraform:
//
//	resource "aws_sqs_queue" "in" { name = "${var.stage}-orders" }
//	resource "aws_lambda_event_source_mapping" "m" {
//	  event_source_arn = aws_sqs_queue.in.arn
//	  function_name    = aws_lambda_function.billing.arn
//	}
//
// The wiring asks the mapping for its source. That evaluates the queue's name, which
// is prod-orders by the variable's default. So the function's workload reads that
// queue, with a trace through each of these lines, and the node that owns the
// function's code answers for the access.
//
// Nothing is run or fetched. Variables and parameters take their defaults, and
// whatever is known only at deployment is a [fact.Hole].
package infra

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// Files is all that [Read] sees of a tree. Paths are slash-separated and start at
// the root, which is ".".
type Files interface {
	// Read returns a file's content in UTF-8, and false if there is no such file.
	Read(path string) ([]byte, bool)
	// List returns the paths of the files directly in a folder, in order.
	List(dir string) []string
}

// Infrastructure is what some files declare. It is not safe for concurrent use.
type Infrastructure struct {
	Workloads []*Workload
	Assets    []Asset
	// Unread are the files that could not be read in full. Read it last, since
	// properties are worked out only when they are asked for.
	Unread []fact.Unread

	resources []*resource
}

// A Workload is a function, or one container of a task.
type Workload struct {
	Site fact.Site
	// Code is the file or folder of its source, and Archive the file that it is
	// deployed from. Either may be unknown, and neither need exist.
	Code, Archive string
	// Names are its own and its image's, the most specific first. They may hold holes.
	Names []string
	Env   []Setting
	// Accesses come from its event sources and its role. They have no caller yet.
	Accesses []fact.Access
	// Trace has the places that say which code it runs.
	Trace []fact.Step
}

// A Setting is one variable of a workload's environment.
type Setting struct {
	Key string
	// Value has a [fact.Hole] for each part that is known only at deployment.
	Value string
	Site  fact.Site
	Trace []fact.Step
}

// An Asset is a topic, queue, table or bucket that is declared.
type Asset struct {
	Kind fact.AssetKind
	// Name may hold holes. For a resource that leaves its name to the provider it is
	// the path of the template and the resource's own name, joined by hyphens.
	Name string
	// Service is the product that holds it, such as "sqs".
	Service string
	// DeadLetters marks one that receives what a queue or a function failed to handle.
	DeadLetters bool
	Site        fact.Site
}

// MayDeclare reports whether a file can be an entry to infrastructure. It asks
// mentions, for a file whose name does not tell, whether the file has a word.
func MayDeclare(file string, mentions func(word string) bool) bool {
	switch path.Ext(file) {
	case ".tf":
		return true
	case ".yaml", ".yml", ".json", ".template":
		return isServerless(file) || mentions("Resources") && mentions("AWS")
	}
	return false
}

func isServerless(file string) bool {
	return slices.Contains([]string{"serverless.yml", "serverless.yaml", "serverless.json"}, path.Base(file))
}

// Read reads the infrastructure of one tree. Paths are all of its files that
// [MayDeclare] some, since one stack can refer to another's resources.
func Read(files Files, paths []string) *Infrastructure {
	r := &reader{
		Infrastructure: &Infrastructure{}, files: files, documents: map[string]*value{},
		configurations: map[string]*configuration{}, included: map[string]bool{}, byClass: map[class][]*resource{},
	}
	var templates, folders []string
	for _, file := range slices.Sorted(slices.Values(paths)) {
		if path.Ext(file) == ".tf" {
			folders = append(folders, path.Dir(file))
		} else {
			templates = append(templates, file)
		}
	}
	slices.Sort(folders)
	r.readTemplates(templates)
	r.readTerraform(slices.Compact(folders))
	r.wire()
	return r.Infrastructure
}

// A reader holds what the readers of the formats share.
type reader struct {
	*Infrastructure
	files Files
	// documents and configurations are the files and folders parsed so far.
	documents      map[string]*value
	configurations map[string]*configuration
	// templates are the paths of CloudFormation's, and stacks are those deployed.
	templates []string
	stacks    []*stack
	// included are the files that are parts of a serverless.yml, and no templates of their own.
	included map[string]bool
	byClass  map[class][]*resource
	// depth is that of the evaluation under way.
	depth int
}

// The limits of reading, far above what people write.
const (
	// maxDepth bounds the nesting of expressions and references.
	maxDepth = 500
	// maxNesting bounds modules within modules, and stacks within stacks.
	maxNesting = 16
	// maxSteps bounds the evaluation of one root module or stack.
	maxSteps = 500_000
	// maxText bounds one string.
	maxText = 1 << 20
)

// A budget counts the steps that one root module or stack has taken.
type budget struct {
	*reader
	steps int
}

// spend reports whether the budget allows some more steps. If not, the file is unread.
func (b *budget) spend(steps int, at fact.Site) bool {
	if b.steps += steps; b.steps <= maxSteps && b.depth < maxDepth {
		return true
	}
	b.unread(at.Path, "its values take too long to work out, or refer to one another too deeply")
	return false
}

// evaluate computes a value within the budget.
func (b *budget) evaluate(at fact.Site, compute func() *value) *value {
	if !b.spend(1, at) {
		return unknown(at)
	}
	b.depth++
	v := compute()
	b.depth--
	if v != nil && !b.spend(len(v.items)+len(v.text)/64, at) {
		return unknown(at)
	}
	return v
}

func (r *reader) unread(file, cause string) {
	if !slices.ContainsFunc(r.Unread, func(u fact.Unread) bool { return u.Path == file }) {
		r.Unread = append(r.Unread, fact.Unread{Path: file, Cause: cause})
	}
}

// localPath resolves a path that is written relative to a folder. It is empty for
// an address, an absolute path, or one that leaves the repository.
func localPath(dir, written string) string {
	written = strings.ReplaceAll(written, `\`, "/")
	if written == "" || path.IsAbs(written) || strings.Contains(written, "://") || strings.HasPrefix(written, fact.Hole) {
		return ""
	}
	if joined := path.Join(dir, written); joined != ".." && !strings.HasPrefix(joined, "../") {
		return joined
	}
	return ""
}
