package gitlabsim

// A route is one endpoint, with the least role and the least tier that it needs.
type route struct {
	pattern string
	role    Role
	tier    Tier
	handle  func(*request) reply
}

func routes() []route {
	const (
		group   = " /groups/{group}"
		project = " /projects/{project}"
		repo    = project + "/repository"
		mr      = project + "/merge_requests/{iid}"
	)
	return []route{
		{"GET /user", NoAccess, Free, func(c *request) reply { return ok(c.token.user.wireFull()) }},
		{"GET /users/{user}", NoAccess, Free, getUser},
		{"GET /personal_access_tokens/self", NoAccess, Free, getToken},

		{"GET" + group, NoAccess, Free, func(c *request) reply { return ok(c.group.wire()) }},
		{"GET /namespaces/{group}", NoAccess, Free, getNamespace},
		{"GET" + group + "/projects", NoAccess, Free, listProjects},
		{"GET" + group + "/members/all/{user}", NoAccess, Free, getMember},
		{"GET" + group + "/members/{user}", NoAccess, Free, getDirectMember},
		{"GET" + group + "/hooks", Owner, Premium, listHooks},
		{"POST" + group + "/hooks", Owner, Premium, addHook},
		{"PUT" + group + "/hooks/{hook}", Owner, Premium, editHook},
		{"POST" + group + "/hooks/{hook}/test/push_events", Owner, Premium, testHook},

		{"GET" + project, Guest, Free, func(c *request) reply { return ok(c.project.wire()) }},
		{"GET" + project + "/members/all/{user}", Guest, Free, getMember},
		{"GET" + project + "/events", Reporter, Free, listEvents},
		{"GET" + project + "/protected_branches", Maintainer, Free, listProtectedBranches},
		{"GET" + project + "/hooks", Maintainer, Free, listHooks},
		{"POST" + project + "/hooks", Maintainer, Free, addHook},
		{"PUT" + project + "/hooks/{hook}", Maintainer, Free, editHook},
		{"POST" + project + "/hooks/{hook}/test/push_events", Maintainer, Free, testHook},

		{"GET" + repo + "/branches/{branch}", Reporter, Free, getBranch},
		{"GET" + repo + "/merge_base", Reporter, Free, getMergeBase},
		{"GET" + repo + "/compare", Reporter, Free, compare},
		{"HEAD" + repo + "/files/{path}", Reporter, Free, headFile},
		{"GET" + repo + "/commits/{sha}", Reporter, Free, getCommit},
		{"GET" + repo + "/commits/{sha}/merge_requests", Reporter, Free, listRequestsWith},

		{"GET" + repo + "/commits/{sha}/statuses", Reporter, Free, needingCI(listStatuses)},
		{"POST" + project + "/statuses/{sha}", Developer, Free, needingCI(postStatus)},
		{"GET" + project + "/pipelines", Reporter, Free, needingCI(listPipelines)},
		{"GET" + project + "/merge_trains", Developer, Premium, func(c *request) reply { return page(c, c.project.train, (*Car).wireCar) }},
		{"GET" + project + "/external_status_checks", Maintainer, Ultimate, func(c *request) reply { return page(c, c.project.statusChecks, wireStatusCheck) }},
		{"POST" + project + "/external_status_checks", Maintainer, Ultimate, addStatusCheck},
		{"PUT" + project + "/external_status_checks/{hook}", Maintainer, Ultimate, editStatusCheck},
		{"GET" + mr + "/status_checks", Reporter, Ultimate, listResponses},
		{"POST" + mr + "/status_check_responses", Developer, Ultimate, postResponse},

		{"GET" + project + "/merge_requests", Reporter, Free, listRequests},
		{"GET" + mr, Reporter, Free, func(c *request) reply { return ok(c.mr.wire()) }},
		{"GET" + mr + "/commits", Reporter, Free, func(c *request) reply { return page(c, newestFirst(c.mr.commits()), wireCommit) }},
		{"GET" + mr + "/diffs", Reporter, Free, listDiffs},
		{"GET" + mr + "/versions", Reporter, Free, func(c *request) reply { return page(c, newestFirst(c.mr.versions), version.wire) }},
		{"GET" + mr + "/pipelines", Reporter, Free, func(c *request) reply { return page(c, newestFirst(c.mr.pipelines()), (*Pipeline).wire) }},
		{"GET" + mr + "/approvals", Reporter, Free, getApprovals},
		{"POST" + mr + "/notes", Reporter, Free, postNote},
		{"GET" + mr + "/notes/{note}", Reporter, Free, getNote},
		{"PUT" + mr + "/notes/{note}", Reporter, Free, editNote},
		{"DELETE" + mr + "/notes/{note}", Reporter, Free, deleteNote},
		{"GET" + mr + "/discussions", Reporter, Free, func(c *request) reply { return page(c, c.mr.notes, (*Note).wireDiscussion) }},
		{"POST" + mr + "/discussions", Reporter, Free, postDiscussion},
		{"PUT" + mr + "/discussions/{discussion}", Developer, Free, resolveDiscussion},
		{"PUT" + mr + "/discussions/{discussion}/notes/{note}", Reporter, Free, editNote},
	}
}
