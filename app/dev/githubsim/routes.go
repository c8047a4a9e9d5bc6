package githubsim

// A route is one operation of the REST API.
type route struct {
	// pattern is the method and the path, as GitHub's OpenAPI description has them.
	pattern string
	caller  caller
	// permission is what an installation's token needs, as in "checks=write".
	permission string
	handle     func(*request) reply
}

// A caller is the kind of credential that a route takes.
type caller int

const (
	anyone caller = iota
	appJWT
	installationToken
	userToken
	anyToken
)

func routes() []route {
	const repo = "/repos/{owner}/{repo}"
	const pull = repo + "/pulls/{pull_number}"
	return []route{
		{"POST /app-manifests/{code}/conversions", anyone, "", convertManifest},
		{"GET /app", appJWT, "", getApp},
		{"GET /app/installations", appJWT, "", listInstallations},
		{"POST /app/installations/{installation_id}/access_tokens", appJWT, "", createToken},
		{"GET /app/hook/deliveries", appJWT, "", listDeliveries},
		{"POST /app/hook/deliveries/{delivery_id}/attempts", appJWT, "", redeliver},
		{"GET /installation/repositories", installationToken, "", listInstallationRepos},

		{"GET /user", userToken, "", getSelf},
		{"GET /user/installations", userToken, "", listUserInstallations},
		{"GET /user/installations/{installation_id}/repositories", userToken, "", listUserRepos},
		{"GET /user/memberships/orgs/{org}", userToken, "", getOwnMembership},
		{"GET /users/{username}", anyToken, "", getUser},
		{"GET /orgs/{org}/teams/{team_slug}/memberships/{username}", anyToken, "members=read", getTeamMembership},

		{"GET " + repo, anyToken, "metadata=read", getRepo},
		{"GET " + repo + "/collaborators/{username}/permission", anyToken, "metadata=read", getPermission},
		{"GET " + repo + "/rules/branches/{branch...}", anyToken, "metadata=read", listRules},
		{"GET " + repo + "/activity", anyToken, "contents=read", listActivity},
		{"GET " + repo + "/branches/{branch...}", anyToken, "contents=read", getBranch},
		{"GET " + repo + "/commits", anyToken, "contents=read", listCommits},
		{"GET " + repo + "/compare/{basehead...}", anyToken, "contents=read", compare},

		{"GET " + repo + "/commits/{commit_sha}/pulls", anyToken, "pull_requests=read", listCommitPulls},
		{"GET " + repo + "/pulls", anyToken, "pull_requests=read", listPulls},
		{"GET " + pull, anyToken, "pull_requests=read", getPull},
		{"GET " + pull + "/files", anyToken, "pull_requests=read", listPullFiles},
		{"GET " + pull + "/commits", anyToken, "pull_requests=read", listPullCommits},
		{"GET " + pull + "/reviews", anyToken, "pull_requests=read", listReviews},
		{"POST " + pull + "/reviews", installationToken, "pull_requests=write", createReview},
		{"POST " + pull + "/requested_reviewers", installationToken, "pull_requests=write", requestReviewers},
		{"GET " + pull + "/comments", anyToken, "pull_requests=read", listReviewComments},
		{"PATCH " + repo + "/pulls/comments/{comment_id}", installationToken, "pull_requests=write", editReviewComment},
		{"DELETE " + repo + "/pulls/comments/{comment_id}", installationToken, "pull_requests=write", deleteComment},
		{"GET " + repo + "/issues/comments", anyToken, "pull_requests=read", listAllComments},
		{"GET " + repo + "/issues/{issue_number}/comments", anyToken, "pull_requests=read", listComments},
		{"POST " + repo + "/issues/{issue_number}/comments", installationToken, "pull_requests=write", createComment},
		{"PATCH " + repo + "/issues/comments/{comment_id}", installationToken, "pull_requests=write", editComment},
		{"DELETE " + repo + "/issues/comments/{comment_id}", installationToken, "pull_requests=write", deleteComment},

		{"POST " + repo + "/check-runs", installationToken, "checks=write", createRun},
		{"PATCH " + repo + "/check-runs/{check_run_id}", installationToken, "checks=write", updateRun},
		{"GET " + repo + "/commits/{ref}/check-runs", anyToken, "checks=read", listRuns},
	}
}
