package infra

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A configuration is the Terraform files of one folder, parsed.
type configuration struct {
	dir string
	// blocks are its resources, data sources and modules, in order, and byAddress
	// finds one as a reference names it.
	blocks             []*hclsyntax.Block
	byAddress          map[string]*hclsyntax.Block
	variables, outputs map[string]*hclsyntax.Block
	locals             map[string]*hclsyntax.Attribute
}

// A module is one use of a configuration.
type module struct {
	*budget
	*configuration
	// root is the folder in which Terraform runs, where relative paths start.
	root string
	// address and callers are as in [resource].
	address string
	callers []fact.Step
	// named holds each variable, local and block, under its address.
	named *value
}

// readTerraform applies each folder that no other calls as a module.
func (r *reader) readTerraform(folders []string) {
	isCalled := map[string]bool{}
	for _, dir := range folders {
		for _, block := range r.configuration(dir).blocks {
			if called := localPath(dir, localSource(block)); called != dir {
				isCalled[called] = true
			}
		}
	}
	for _, dir := range folders {
		if !isCalled[dir] {
			m := &module{budget: &budget{reader: r}, configuration: r.configuration(dir), root: dir, address: addressOf(dir, "")}
			m.apply(m.variableFiles())
		}
	}
}

func (r *reader) configuration(dir string) *configuration {
	if c := r.configurations[dir]; c != nil {
		return c
	}
	c := &configuration{
		dir: dir, byAddress: map[string]*hclsyntax.Block{}, variables: map[string]*hclsyntax.Block{},
		outputs: map[string]*hclsyntax.Block{}, locals: map[string]*hclsyntax.Attribute{},
	}
	r.configurations[dir] = c
	for _, file := range r.files.List(dir) {
		if path.Ext(file) == ".tf" {
			c.include(r.parseHCL(file))
		}
	}
	return c
}

func (c *configuration) include(body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		switch kind, labels := block.Type, len(block.Labels); {
		case kind == "locals":
			for name, attribute := range block.Body.Attributes {
				c.locals[name] = attribute
			}
		case kind == "variable" && labels == 1:
			c.variables[block.Labels[0]] = block
		case kind == "output" && labels == 1:
			c.outputs[block.Labels[0]] = block
		case kind == "module" && labels == 1, (kind == "resource" || kind == "data") && labels == 2:
			if c.byAddress[addressOfBlock(block)] == nil {
				c.blocks, c.byAddress[addressOfBlock(block)] = append(c.blocks, block), block
			}
		}
	}
}

func addressOfBlock(block *hclsyntax.Block) string {
	return strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")
}

// maxOpeners bounds the signs in a file at which HCL's parser can go one call deeper,
// since it has no limit of its own.
const maxOpeners = 50_000

func isTooNested(data []byte) bool {
	openers := 0
	for _, sign := range []byte("([{!?-") {
		openers += bytes.Count(data, []byte{sign})
	}
	return openers > maxOpeners
}

// parseHCL returns what can be read of a file.
func (r *reader) parseHCL(file string) *hclsyntax.Body {
	data, _ := r.files.Read(file)
	if isTooNested(data) {
		r.unread(file, "it has more than "+strconv.Itoa(maxOpeners)+" brackets and operators")
		return &hclsyntax.Body{}
	}
	parsed, problems := hclsyntax.ParseConfig(data, file, hcl.InitialPos)
	if problems.HasErrors() {
		r.unread(file, "it is not valid HCL: "+describe(problems[0]))
	}
	body, _ := parsed.Body.(*hclsyntax.Body)
	return cmp.Or(body, &hclsyntax.Body{})
}

func describe(problem *hcl.Diagnostic) string {
	if problem.Subject == nil {
		return strings.ToLower(problem.Summary)
	}
	return "line " + strconv.Itoa(problem.Subject.Start.Line) + ": " + strings.ToLower(problem.Summary)
}

func siteOf(r hcl.Range) fact.Site { return fact.Site{Path: r.Filename, Line: r.Start.Line} }

// sourceOf returns the source of a module, which Terraform requires to be a literal.
func sourceOf(block *hclsyntax.Block) string {
	attribute := block.Body.Attributes["source"]
	if block.Type != "module" || attribute == nil {
		return ""
	}
	template, _ := attribute.Expr.(*hclsyntax.TemplateExpr)
	if template == nil || !template.IsStringLiteral() {
		return ""
	}
	source, _ := template.Value(nil)
	return source.AsString()
}

func localSource(block *hclsyntax.Block) string {
	if source := sourceOf(block); strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == ".." {
		return source
	}
	return ""
}

// variableFiles returns the values in the files that Terraform loads unasked.
func (m *module) variableFiles() *value {
	files := slices.DeleteFunc(slices.Clone(m.files.List(m.dir)), func(file string) bool { return !strings.HasSuffix(file, ".auto.tfvars") })
	var given record
	for _, file := range slices.Insert(files, 0, path.Join(m.dir, "terraform.tfvars")) {
		given.merge(scope{module: m}.body(m.parseHCL(file), fact.Site{Path: file, Line: 1}))
	}
	return given.object(fact.Site{})
}

// apply adds the module's resources, and those of the modules that it calls.
func (m *module) apply(given *value) {
	m.named = object(nil, fact.Site{}, func(address string) *value {
		kind, name, _ := strings.Cut(address, ".")
		switch {
		case kind == "var" && m.variables[name] != nil:
			return m.variable(name, given)
		case kind == "local" && m.locals[name] != nil:
			return scope{module: m}.eval(m.locals[name].Expr)
		case m.byAddress[address] != nil:
			return m.instances(m.byAddress[address])
		}
		return nil
	})
	for _, block := range m.blocks {
		m.named.field(addressOfBlock(block))
	}
}

func (m *module) variable(name string, given *value) *value {
	block := m.variables[name]
	if v := given.field(name); v != nil {
		return v
	}
	if fallback := block.Body.Attributes["default"]; fallback != nil {
		return scope{module: m}.eval(fallback.Expr)
	}
	return unknown(siteOf(block.DefRange()))
}

// maxInstances bounds count. Instances past the first few differ only in a number.
const maxInstances = 100

// instances makes a block's resources: a list of them under count, an object under
// for_each, and otherwise one. If their number is unknown, one stands for them all.
func (m *module) instances(block *hclsyntax.Block) *value {
	top, at := scope{module: m}, siteOf(block.DefRange())
	if count := block.Body.Attributes["count"]; count != nil {
		number := top.eval(count.Expr)
		n, err := strconv.Atoi(number.String())
		if err != nil {
			return list([]*value{m.instance(block, top.withMembers("count", "index", unknown(at)))}, at)
		}
		var items []*value
		for i := range min(n, maxInstances) {
			items = append(items, m.instance(block, top.withMembers("count", "index", text(strconv.Itoa(i), at))))
		}
		return list(items, at)
	}
	if collection := block.Body.Attributes["for_each"]; collection != nil {
		var all record
		for key, item := range entries(top.eval(collection.Expr), true) {
			all.set(key.text, m.instance(block, top.withEntry("each", key, item)))
		}
		return all.object(at)
	}
	return m.instance(block, top)
}

func (m *module) instance(block *hclsyntax.Block, s scope) *value {
	at := siteOf(block.DefRange())
	if !m.spend(10, at) {
		return unknown(at)
	}
	props, label := s.body(block.Body, at), block.Labels[len(block.Labels)-1]
	if dir := localPath(m.dir, localSource(block)); dir != "" {
		return m.call(dir, label, props)
	}
	typ := cmp.Or(strings.TrimPrefix(sourceOf(block), "registry.terraform.io/"), block.Labels[0])
	res := m.add(&resource{
		typ: typ, label: label, address: m.address, isLookup: block.Type != "resource",
		props: props, at: at, callers: m.callers, dir: m.root,
	})
	v := object(nil, at, func(key string) *value {
		if res.class == parameter && res.isLookup && strings.HasSuffix(key, "value") {
			return m.storedParameter(res.name())
		}
		return res.attribute(key, at)
	})
	v.resource = res
	return v
}

// call applies a local module, and returns its outputs.
func (m *module) call(dir, label string, arguments *value) *value {
	if len(m.callers) >= maxNesting {
		m.unread(arguments.at.Path, "its modules are nested too deeply")
		return unknown(arguments.at)
	}
	child := &module{
		budget: m.budget, configuration: m.reader.configuration(dir), root: m.root, address: strings.TrimPrefix(m.address+"-"+label, "-"),
		callers: slices.Concat([]fact.Step{{Site: arguments.at, Note: "calls the module " + label}}, m.callers),
	}
	child.apply(arguments)
	return object(nil, arguments.at, func(name string) *value {
		if output := child.outputs[name]; output != nil {
			return scope{module: child}.body(output.Body, siteOf(output.DefRange())).field("value")
		}
		return nil
	})
}
