package manifest

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// platform reads the deployment files of hosting platforms, and reports
// whether the document is one. A workload without a name is the program in
// the file's own folder.
func (r *reader) platform(root *node) bool {
	before := len(r.Workloads)
	deploy := func(name string, n, env *node) {
		if env != nil {
			r.deploy(summary.Workload{
				Name:  literal(name),
				Image: r.valueOf(cmp.Or(n.get("image"), n.get("Image")), inPod),
				Env:   r.environment(env, inPod),
				Span:  n.span,
			})
		}
	}
	for _, container := range root.all("containerDefinitions") { // Amazon ECS
		deploy(container.str("name"), container, container.get("environment"))
	}
	for _, application := range root.all("applications") { // Cloud Foundry
		deploy(application.str("name"), application, application.get("env"))
	}
	for _, service := range root.all("services") { // Render
		deploy(service.str("name"), service, service.get("envVars"))
	}
	for _, app := range root.all("apps") {
		r.daprApp(app)
	}
	deploy(root.str("service"), root, root.get("env_variables")) // App Engine
	if strings.HasPrefix(r.name, "fly.") {
		deploy(root.str("app"), root, root.get("env"))
	}
	// Package infra reads the workloads of CloudFormation and of the Serverless Framework.
	isInfrastructure := root.get("Resources").is(mapping) || root.get("provider") != nil && strings.HasPrefix(r.name, "serverless.")
	return len(r.Workloads) > before || isInfrastructure
}

// launchSettings reads the profiles with which .NET's tools start a project.
func (r *reader) launchSettings(root *node) {
	for _, profile := range root.get("profiles").fields() {
		w := summary.Workload{Env: r.environment(profile.get("environmentVariables"), inSettings), Span: profile.span}
		for url := range strings.SplitSeq(profile.str("applicationUrl"), ";") {
			if port := leadingName(url[strings.LastIndexByte(url, ':')+1:]); port != "" {
				w.Ports = append(w.Ports, literal(port))
			}
		}
		r.deploy(w)
	}
}

func (r *reader) procfile(text string) error {
	r.Format = summary.Deployment
	for number, line := range numberedLines(text) {
		if _, command, ok := strings.Cut(cutComment(line), ":"); ok {
			r.deploy(summary.Workload{Name: literal(""), Command: r.words(command, inShell, number, 0), Span: atLine(number)})
		}
	}
	return nil
}
