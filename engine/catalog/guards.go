package catalog

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// Guards are mostly the project's own functions, so they are known by how they
// are named. Each list has a space around every word.
const (
	// knownGuards are the frameworks' own, folded, where no rule below finds them.
	knownGuards = " preauthorize postauthorize secured rolesallowed denyall isgranted requiredscope requiredscopeorapppermission" +
		" enablemethodsecurity enableglobalmethodsecurity enablereactivemethodsecurity useauthorization useauthentication" +
		" userpassestest userpassestestmixin staffmemberrequired isauthenticatedorreadonly loadandauthorizeresource" +
		" httpbasicauthenticatewith protect restrictto authorizehttprequests authorizerequests authorizeexchange" +
		" expressjwt oauth2scheme bearerscheme oauth2passwordbearer httpbearer httpbasic apikeyheader signedin loggedin" +
		" validaterequestheaderlayer httpauthentication jwtware keyauth basicauth protectedprocedure privateprocedure authedprocedure authprocedure adminprocedure" +
		" currentusercan enforceerr "
	// openers waive the guards that would otherwise apply.
	openers = " allowanonymous permitall allowany loginnotrequired skipauth skipauthentication skipauthorization noauth" +
		" allowunauthenticated allowunauthenticatedaccess allowunauthorized unprotected ispublic publicroute "
	// checks are the frameworks' guards that a handler calls in its own body.
	checks = " authorize denyaccessunlessgranted checkobjectpermissions verifyjwtinrequest "
	// accessRules end a line of a filter chain.
	accessRules = " authenticated fullyauthenticated hasrole hasanyrole hasauthority hasanyauthority hasipaddress access denyall "
	// credentials are the types whose extraction is the check, in axum, Actix and Rocket.
	credentials = " claims authclaims jwtclaims authuser authenticateduser adminuser currentuser authsession authbearer bearerauth "
	// A handler's own code turns a caller away with these: one who is not signed in, or is not allowed.
	notSignedIn = " unauthorized unauthenticated notauthenticated authenticationfailed 401 "
	notAllowed  = " forbidden forbid permissiondenied accessdenied 403 "
	// guardLists take guards whatever their names.
	guardLists = " useguards useglobalguards permissionclasses defaultpermissionclasses "

	// subjects are what a guard checks, and demands are the words that make a guard of one.
	subjects = " echojwt auth authn authz authenticated authentication authorization authorisation jwt token bearer apikey login logged signed signin" +
		" session admin staff superuser owner user role roles scope scopes permission permissions access rbac acl oauth oidc "
	demandsBefore = " require requires required ensure must need needs verify check enforce validate only "
	demandsAfter  = " required require only guard middleware mw check filter interceptor layer allowed accepted checker "
	// selfEvident words make a guard when they end a name.
	selfEvident = " echojwt auth authn authz jwt bearer rbac protected roles permissions authenticated authenticator authorizer authorized authorised "
	// harmless words mark something else: documentation, or another kind of protection.
	harmless = " optional csrf xsrf authenticity forgery throttler throttle rate limiter limit captcha recaptcha swagger principal" +
		" controller router routes service schema validation client config url header headers mock skip no not without reset "
)

// IsGuard reports whether the lower-case words of a name are those of an auth guard.
func IsGuard(words []string) bool {
	if len(words) == 0 || spell.Among(knownGuards, strings.Join(words, "")) {
		return len(words) > 0
	}
	has := func(list string) bool { return hasAny(words, list) }
	if words[len(words)-1] == "mixin" && len(words) > 1 {
		words = words[:len(words)-1]
	}
	first, last, folded := words[0], words[len(words)-1], strings.Join(words, "")
	switch {
	case has(harmless), first == "validate" && has(" login signin "), first == "api" && last == "auth" && !strings.Contains(folded, "key"):
		return false
	case has(" authenticate authorize authorise "):
		return true
	case spell.Among(" is has ", first):
		return spell.Among(selfEvident, last) || has(" admin staff owner logged signed role permission scope ")
	case strings.Contains(folded, "current"):
		return spell.Among(" user superuser admin ", last) && first != "set"
	case spell.Among(" get set load list find fetch parse create build add update to map ", first) && !spell.Among(demandsAfter, last):
		return false
	case has(" user session ") && !spell.Among(selfEvident, last) && !has(" require requires required ensure admin auth logged signed role "):
		return false // validateUser checks a form, and sessionMiddleware only loads one
	}
	hasSubject, demands := has(subjects) || strings.Contains(folded, "apikey"), spell.Among(demandsBefore, first) || spell.Among(demandsAfter, last)
	return spell.Among(selfEvident, last) || hasSubject && demands
}

// DemandOf is what a guard asks, by the lower-case words of its name and its arguments.
func DemandOf(words []string) fact.Demand {
	const (
		privileges = " role roles admin staff superuser owner permission permissions scope scopes authority policy "
		signingIn  = " login logged signed in auth authenticate authenticated authorize pre fully is require requires required ensure verify" +
			" get current active user jwt token guard mixin middleware protected procedure "
	)
	switch {
	case strings.HasSuffix(strings.Join(words, ""), "orreadonly"):
		return fact.SignInToWrite
	case hasAny(words, " role roles ") && spell.Among(" user guest ", words[len(words)-1]):
		return fact.CommonRole
	case hasAny(words, privileges):
		return fact.Privilege
	case !slices.ContainsFunc(words, func(word string) bool { return !spell.Among(signingIn, word) }):
		return fact.SignIn
	}
	return 0
}

// IsHighestRole reports a role that is named as an administrator's.
func IsHighestRole(name string) bool {
	return spell.HasWord(" admin administrator superadmin superuser sysadmin root owner ", name)
}

// IsOpener reports whether a folded name waives guards.
func IsOpener(name string) bool { return spell.Among(openers, name) }

// IsAccessKey reports whether an option of a route, by its folded name, says who may call it.
func IsAccessKey(name string) bool {
	return spell.Among(" auth permission permissions permissioncallback roles authorizer authorizationpolicy authenticationproviderkey ", name)
}

// MeansAnyone reports whether a folded value of such an option lets everyone in.
func MeansAnyone(value string) bool {
	return IsOpener(value) || spell.Among(" false none null nil anon anonymous isanonymous permit public publicaccess isauthenticatedanonymously"+
		" nopermissionrequired returntrue ", value)
}

// IsCheck reports whether a folded name is a guard that a handler calls itself.
func IsCheck(name string) bool { return spell.Among(checks, name) }

// IsAccessRule reports whether a folded name says who may pass a line of a filter chain.
func IsAccessRule(name string) bool { return spell.Among(accessRules, name) }

// IsGuardList reports whether all that a folded name is given counts as a guard.
func IsGuardList(name string) bool { return spell.Among(guardLists, name) }

// IsGuardOnRoute reports the words of a name that is a guard between a route's path
// and its handler, as admin and isDoctor are, and too common to be one anywhere else.
func IsGuardOnRoute(words []string) bool {
	if len(words) == 1 {
		return spell.Among(" admin staff superuser can permit allow restrict ", words[0])
	}
	if len(words) > 1 && (words[0] == "req" && hasAny(words, subjects) || hasAny(words, " role permission ")) {
		return !hasAny(words, harmless+"get load find parse validate validator body params id exists ") && !spell.Among(" role permission ", words[0])
	}
	return len(words) > 1 && spell.Among(" is can ", words[0]) && !hasAny(words, " valid exists existing json id enabled not guest ready ") && !hasAny(words, harmless)
}

// IsCredential reports whether a parameter of a type with a folded name can be had only by one who is signed in.
func IsCredential(name string) bool { return spell.Among(credentials, name) }

// RefusalOf reads the name of a status, an exception or a response. It returns what
// the caller lacks, or zero if it is no refusal.
func RefusalOf(name string) fact.Demand {
	if !mayBeRefusal(name) {
		return 0
	}
	words := spell.WordsAndNumbers(name)
	for i, word := range words {
		for _, name := range [...]string{word, strings.Join(words[i:min(i+2, len(words))], "")} {
			if spell.Among(notAllowed, name) {
				return fact.Privilege
			}
			if spell.Among(notSignedIn, name) {
				return fact.SignIn
			}
		}
	}
	return 0
}

// mayBeRefusal spares taking most names apart. Every refusal has one of these parts.
func mayBeRefusal(name string) bool {
	for i := 0; i+3 <= len(name); i++ {
		switch [3]byte{spell.Lower(name[i]), spell.Lower(name[i+1]), spell.Lower(name[i+2])} {
		case [3]byte{'u', 't', 'h'}, [3]byte{'r', 'b', 'i'}, [3]byte{'e', 'n', 'i'}, [3]byte{'4', '0', '1'}, [3]byte{'4', '0', '3'}:
			return true
		}
	}
	return false
}

// IsOfIdentity reports a name that has to do with who is asking. A 403 that reads
// none turns away requests of some kind, and no kind of caller.
func IsOfIdentity(name string) bool {
	return spell.HasWord(subjects+"member membership principal claims identity actor tenant policy ability can privilege privileges authorized permit permitted ", name)
}

// RefusesOtherwise reports the words of a name whose code may answer 401 or 403 and still is no guard.
func RefusesOtherwise(words []string) bool {
	return hasAny(words, " optional maybe csrf xsrf cors origin exception exceptions captcha recaptcha throttle throttler rate limiter limit quota"+
		" feature flag flags license licence premium entitlement entitlements maintenance readonly ")
}

// MayBeGuard reports the words of a name that is a guard if all of a route's siblings have it.
func MayBeGuard(words []string) bool {
	const hints = " auth authed authn authz authenticated authenticable authenticatable authentication authorization authorizable acl rbac" +
		" perm perms permission permissions privilege privileges access guard guarded secure secured protected restricted gate "
	return hasAny(words, hints) && !hasAny(words, harmless+"api log logs logger logging audit ") && !RefusesOtherwise(words)
}

// IsPlumbing reports the words of middleware that is known to do something else than guard.
func IsPlumbing(words []string) bool {
	return hasAny(words, harmless+"body json parser parse urlencoded raw text cors upload multer cache log logger logging compress compression"+
		" validate validator timeout trace tracing metrics helmet paginate pagination ")
}

// TakesAlternatives reports the words of a guard or an option that admits a caller who has any one of its arguments.
func TakesAlternatives(words []string) bool {
	return hasAny(words, " role roles any secured restrict permit allow allowed ") && !hasAny(words, " all ")
}

// IsMembership reports the folded name of a call or an operator that asks whether something is in a list.
func IsMembership(name string) bool {
	return spell.Among(" in includes include contains containsfunc has inarray some any anymatch startswith startwith endswith ", name)
}

// IsDemand reports a guard's name that insists, as requireAdmin does and isAdmin does not.
func IsDemand(words []string) bool {
	return IsGuard(words) && (spell.Among(demandsBefore, words[0]) || spell.Among(" authenticate authorize authorise ", words[0]) || words[len(words)-1] == "required")
}

// An AccessCheck is what a name says of a check that any code may make.
type AccessCheck struct {
	// Insists is set for one such as checkPermission, which throws, and Asks for one such as isAdmin, which tells.
	Insists, Asks bool
	// IsPlain is false for one such as canEdit or checkAccess, which may be about something other than a caller.
	IsPlain bool
}

// AccessCheckOf reads a name, which has some lower-case words.
func AccessCheckOf(name string, words []string) (c AccessCheck) {
	if len(words) == 0 || hasAny(words, notOfAccess) {
		return c
	}
	c.IsPlain = hasAny(words, " auth authz authorize authorized authorised authorization perm perms permission permissions privilege privileges admin superuser acl rbac ") ||
		len(words) > 1 && words[1] == "access" && spell.Among(" can has ", words[0])
	isOfAccess := c.IsPlain || hasAny(words, " access owner ownership role roles member membership allowed permitted ")
	c.Insists = isOfAccess && spell.Among(" check require ensure assert verify enforce authorize throw must ", words[0])
	isQuestion := spell.Among(" is has have can check ", words[0]) || strings.HasSuffix(name, "?")
	c.Asks = isOfAccess && isQuestion || words[0] == "can" || words[0] == "cannot"
	return c
}

// notOfAccess are the words of a check on data that only mentions access, such as checkRoleExists or isAuthEnabled.
const notOfAccess = " exist exists valid enabled disabled configured config mode type name format empty key token file dir path header error param params csrf captcha "

// IsRequirement reports the words of a field by which a class says what its callers need.
func IsRequirement(words []string) bool {
	return len(words) == 2 && hasAny(words, " required ") && hasAny(words, " permission permissions role roles scope scopes ")
}

// IsGuardCode reports the name of a function that must itself do the checking. It is
// stricter than [IsGuard], since roles and github_auth are also a getter and an action.
func IsGuardCode(words []string) bool {
	if !IsGuard(words) || words[0] == "new" {
		return false
	}
	return IsDemand(words) || spell.Among(" is has with ", words[0]) || spell.Among(demandsAfter, words[len(words)-1]) ||
		spell.Among(" auth protect jwtauth getcurrentuser getcurrentactiveuser ", strings.Join(words, ""))
}

// IsGuardEntry reports the folded name of the method that a framework calls on a guard's class.
func IsGuardEntry(name string) bool {
	return spell.Among(" canactivate haspermission hasobjectpermission handle use call invoke invokeasync dispatch dofilter dofilterinternal prehandle onauthorization testfunc"+
		" fromrequest fromrequestparts ", name)
}

// IsModeOfRunning reports a folded name that tells development from production.
func IsModeOfRunning(name string) bool {
	return spell.Among(" development isdevelopment isdev devmode nodeenv ", name)
}

// IsAuthSwitch reports the name of a setting that can turn a guard off.
func IsAuthSwitch(words []string) bool {
	return hasAny(words, " skip disable disabled bypass enable enabled ") && hasAny(words, " auth authn authz authentication authorization security login jwt rbac ")
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return spell.Among(list, word) })
}
