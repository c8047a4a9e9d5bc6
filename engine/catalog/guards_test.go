package catalog_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/catalog"
)

func TestIsGuard(t *testing.T) {
	guards := "auth,require auth,auth middleware,jwt auth guard,ensure logged in,verify token,is authenticated,is admin user,pre authorize," +
		"login required mixin,authenticate user,admin only,get current active user,check permission,require api key,roles,with auth,user auth"
	others := "auth limiter,auth routes,auth controller,auth data,optional auth,verify authenticity token,api bearer auth,throttler guard," +
		"validate user,session middleware,get roles,set current user,login,admin,author,logging middleware,is valid,authentication principal"
	for name := range strings.SplitSeq(guards, ",") {
		words := strings.Fields(name)
		if !catalog.IsGuard(words) {
			t.Errorf("%q is a guard", name)
		}
	}
	for name := range strings.SplitSeq(others, ",") {
		if catalog.IsGuard(strings.Fields(name)) {
			t.Errorf("%q is no guard", name)
		}
	}
}
