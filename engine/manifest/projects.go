package manifest

import (
	"cmp"
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// pom reads a Maven project's own dependencies, not those whose versions it
// only manages.
func (r *reader) pom(text string) error {
	project, err := parseXML(text)
	r.Format, r.Artifact = summary.Build, project.str("artifactId")
	r.Group = cmp.Or(project.str("groupId"), project.str("parent", "groupId"))
	properties := map[string]string{}
	for _, property := range project.get("properties").fields() {
		properties["${"+property.key+"}"] = property.text
		r.set(property.key, property.text, property.span)
	}
	for _, holder := range append([]*node{project}, project.get("profiles").all("profile")...) {
		for _, d := range holder.get("dependencies").all("dependency") {
			version := cmp.Or(properties[d.str("version")], d.str("version"))
			r.depend(d.str("groupId")+":"+d.str("artifactId"), version, d.str("scope") == "test", cmp.Or(d.get("artifactId"), d).span)
		}
	}
	return err
}

// gradle reads dependencies in either of Gradle's languages. One from a version
// catalog keeps its alias, such as libs.spring.kafka, as its name.
func (r *reader) gradle(text string) error {
	r.Format = summary.Build
	breaks := strings.NewReplacer("${", "${", "{", ";") // a block starts a statement, an interpolation does not
	for number, line := range numberedLines(blankComments(text, `"'`)) {
		for statement := range strings.SplitSeq(breaks.Replace(line), ";") {
			r.gradleStatement(strings.TrimSpace(statement), atLine(number))
		}
	}
	return nil
}

func (r *reader) gradleStatement(statement string, span summary.Span) {
	configuration := strings.ToLower(leadingName(statement))
	// A statement that starts with a string continues a list of dependencies.
	continues := hasAnyPrefix(statement, `"`, "'") && strings.Count(statement, ":") > 0 && !strings.Contains(statement, "/")
	if !continues && !hasAnySuffix(configuration, "implementation", "api", "compile", "runtime", "only") {
		return
	}
	development := strings.Contains(configuration, "test") || configuration == "developmentonly"
	texts := quoted(statement)
	if strings.Contains(statement, "group") && len(texts) > 1 && !strings.Contains(texts[0], ":") {
		texts = []string{strings.Join(texts, ":")}
	}
	if strings.Contains(statement, "project(") && len(texts) > 0 {
		r.depend(texts[0], "", development, span)
		return
	}
	if _, accessor, found := strings.Cut(statement, "projects."); found && len(texts) == 0 {
		r.depend(":"+strings.ReplaceAll(strings.TrimRight(accessor, ") }"), ".", ":"), "", development, span)
		return
	}
	for _, text := range texts {
		r.coordinate(text, development, span)
	}
	if i := strings.Index(statement, "libs."); i >= 0 && len(texts) == 0 {
		r.depend(strings.TrimRight(statement[i:], ") }"), "", development, span)
	}
}

// coordinate reads group:artifact:version.
func (r *reader) coordinate(text string, development bool, span summary.Span) {
	if parts := append(strings.Split(text, ":"), ""); len(parts) > 2 && parts[0] != "" && parts[1] != "" {
		r.depend(parts[0]+":"+parts[1], parts[2], development, span)
	}
}

// msbuild reads a .NET project's packages, and the projects that it refers to.
func (r *reader) msbuild(text string) error {
	project, err := parseXML(text)
	r.Format = summary.Build
	for _, group := range project.all("PropertyGroup") {
		r.Artifact = cmp.Or(group.str("AssemblyName"), r.Artifact)
		for _, property := range group.fields() {
			r.set(property.key, property.text, property.span)
		}
	}
	for _, group := range project.all("ItemGroup") {
		for _, reference := range group.all("ProjectReference") {
			file := strings.ReplaceAll(reference.str("Include"), `\`, "/")
			r.dependAt(file, strings.TrimSuffix(path.Base(file), path.Ext(file)), "", false, reference.span)
		}
		for _, reference := range group.all("PackageReference") {
			r.depend(reference.str("Include"), reference.str("Version"), strings.EqualFold(reference.str("PrivateAssets"), "all"), reference.span)
		}
	}
	return err
}
