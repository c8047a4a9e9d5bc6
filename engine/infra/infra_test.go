package infra

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

type files map[string]string

func (f files) Read(name string) ([]byte, bool) {
	text, ok := f[name]
	return []byte(text), ok
}

func (f files) List(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return path.Dir(name) != dir })
}

func (f files) read() *Infrastructure {
	return Read(f, slices.DeleteFunc(slices.Collect(maps.Keys(f)), func(name string) bool {
		return !MayDeclare(name, func(word string) bool { return strings.Contains(f[name], word) })
	}))
}

// clinic has three services with code, a system that holds infrastructure, and bounds on databases.
func clinic() *policy.Index {
	p := &fact.Policy{Controls: []fact.Control{{ID: "safe", Properties: []fact.Bound{
		{Key: "aws_db_instance.*.storage_encrypted", Required: true, OneOf: []string{"true"}},
		{Key: "AWS::RDS::DBInstance.*.StorageEncrypted", Required: true, OneOf: []string{"true"}},
		{Key: "aws_db_instance.prod*.backup_retention_period", Min: "7"},
		{Key: "aws_security_group.*.ingress.cidr_blocks", NoneOf: []string{"0.0.0.0/0"}},
		{Key: "server.ssl.enabled", Required: true},
	}}}}
	for id, typ := range map[string]string{"intake": "service", "billing": "service", "lab-results": "service", "platform": "system"} {
		p.Nodes = append(p.Nodes, fact.Node{ID: id, Type: typ, Hosts: []string{id}})
		p.Mapping = append(p.Mapping, fact.Mapping{Path: id, Node: id})
	}
	return policy.NewIndex(p, "")
}

func place(site fact.Site) string { return fmt.Sprintf("%s:%d", site.Path, site.Line) }

// outline has a line for each asset, setting, access, misconfigured resource and unread file.
func outline(in *Infrastructure, x *policy.Index) []string {
	var lines []string
	for _, a := range in.Assets {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("asset %s %s %s", a.Kind, a.Name, map[bool]string{true: "of dead letters"}[a.DeadLetters])))
	}
	for _, w := range in.Workloads {
		node, _ := w.Node(x)
		for _, setting := range w.Env {
			lines = append(lines, fmt.Sprintf("%s gets %s=%s", node, setting.Key, setting.Value))
		}
	}
	for _, a := range in.Accesses(x) {
		node := x.Owner(a.Caller.Path, "") + strings.Join(a.Caller.Names, "") + map[bool]string{true: "?"}[a.Guessed]
		lines = append(lines, fmt.Sprintf("%s %s %s %s %s", node, map[fact.Means]string{fact.Permission: "may", fact.EventSource: "does"}[a.Means], a.Direction, a.Kind, a.Name))
	}
	for _, m := range in.Misconfigured(x) {
		lines = append(lines, fmt.Sprintf("%s %s %s at %s, for %s", m.Name, map[bool]string{true: "lacks", false: "breaks"}[m.Missing], m.Property, place(m.Site), m.Owner))
	}
	for _, u := range in.Unread {
		lines = append(lines, "unread "+u.Path)
	}
	slices.Sort(lines)
	return lines
}

// load returns the files of an archive, and its comment's lines but for the first, which describes it.
func load(t testing.TB, name string) (files, []string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	f := files{}
	for _, file := range archive.Files {
		f[file.Name] = string(file.Data)
	}
	return f, slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")[1:]))
}

func archives(t testing.TB) []string {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no archives")
	}
	return names
}

func TestArchives(t *testing.T) {
	for _, name := range archives(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			f, want := load(t, name)
			if diff := cmp.Diff(want, outline(f.read(), clinic())); diff != "" {
				t.Fatalf("(-want +got)\n%s", diff)
			}
			for name, text := range f {
				f[name] = strings.ReplaceAll(text, "\n", "\r\n")
			}
			if diff := cmp.Diff(want, outline(f.read(), clinic())); diff != "" {
				t.Errorf("with CRLF (-want +got)\n%s", diff)
			}
		})
	}
}

// A finding must be able to lie on whichever line a change wrote.
func TestATraceHasEveryLineThatAnAccessRestsOn(t *testing.T) {
	in := files{
		"variables.tf": "variable \"env\" {\n  default = \"prod\"\n}",
		"queue.tf":     "resource \"aws_sqs_queue\" \"q\" {\n  name = \"visits-${var.env}\"\n}",
		"policy.tf":    "resource \"aws_iam_policy\" \"p\" {\n  policy = jsonencode({Statement = [{\n    Action = \"sqs:SendMessage\"\n    Resource = aws_sqs_queue.q.arn\n  }]})\n}",
		"attach.tf":    "resource \"aws_iam_role_policy_attachment\" \"a\" {\n  role = aws_iam_role.r.name\n  policy_arn = aws_iam_policy.p.arn\n}",
		"function.tf":  "resource \"aws_iam_role\" \"r\" {}\nresource \"aws_lambda_function\" \"f\" {\n  role = aws_iam_role.r.arn\n  filename = \"intake/dist/f.zip\"\n}",
	}.read()
	accesses := in.Accesses(clinic())
	if len(accesses) != 1 || place(accesses[0].Site) != "policy.tf:4" {
		t.Fatalf("got %+v", accesses)
	}
	for _, want := range []string{"variables.tf:2", "queue.tf:2", "policy.tf:3", "attach.tf:2", "attach.tf:3", "function.tf:3", "function.tf:4"} {
		if !slices.ContainsFunc(accesses[0].Trace, func(step fact.Step) bool { return place(step.Site) == want }) {
			t.Errorf("the trace lacks %s: %+v", want, accesses[0].Trace)
		}
	}
}

func TestAWorkloadsNode(t *testing.T) {
	for want, workloads := range map[string][]Workload{
		"intake true": {
			{Code: "intake/app.py", Names: []string{"billing"}}, {Names: []string{"Intake"}}, {Names: []string{"IntakeFunction"}},
			{Names: []string{"clinic-intake-{}"}}, {Names: []string{"x", "clinic-intake-prod"}}, {Archive: "intake/target/x.jar"},
			{Code: "platform/src", Names: []string{"intake"}}, {Archive: "billing/intake.zip", Names: []string{"intake"}},
		},
		"lab-results true": {{Names: []string{"LabResultsFn"}}},
		"platform true":    {{Code: "platform/rotate"}},
		"intake false":     {{Names: []string{"intake-cleaner"}}},
		"billing false":    {{Names: []string{"intake-billing"}}},
		" false":           {{}, {Names: []string{"reintake", "results"}}, {Archive: "platform/x.zip"}, {Names: []string{"platform"}}},
	} {
		for _, w := range workloads {
			if node, sure := w.Node(clinic()); fmt.Sprint(node, " ", sure) != want {
				t.Errorf("%+v: got %s %t, want %s", w, node, sure, want)
			}
		}
	}
}

func TestWhatCannotBeReadShows(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "l%d = concat(local.l%d, local.l%d)\n", i+1, i, i)
	}
	for name, f := range map[string]files{
		"main.tf":        {"main.tf": `resource "aws_sqs_queue" {`},
		"deep.tf":        {"deep.tf": "a = " + strings.Repeat("(", maxOpeners+1)},
		"doubling.tf":    {"doubling.tf": "locals {\nl0 = [1]\n" + doubling.String() + "}\nresource \"aws_sqs_queue\" \"q\" { name = local.l40[0] }"},
		"a/main.tf":      {"a/main.tf": `module "again" { source = "./" }`},
		"template.yaml":  {"template.yaml": "Resources:\n  Q: {Type: AWS::SQS::Queue"},
		"serverless.yml": {"serverless.yml": "service: [a"},
		"loop.yaml":      {"loop.yaml": "Resources:\n  S: {Type: 'AWS::CloudFormation::Stack', Properties: {TemplateURL: loop.yaml}}"},
	} {
		if unread := f.read().Unread; len(unread) != 1 || unread[0].Path != name {
			t.Errorf("%s: got %+v", name, unread)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range archives(f) {
		tree, _ := load(f, name)
		for _, file := range slices.Sorted(maps.Keys(tree)) {
			f.Add(path.Base(file), tree[file])
		}
	}
	x := clinic()
	f.Fuzz(func(t *testing.T, name, text string) {
		tree := files{path.Join("intake", name): text}
		if diff := cmp.Diff(outline(tree.read(), x), outline(tree.read(), x)); diff != "" {
			t.Error(diff)
		}
	})
}
