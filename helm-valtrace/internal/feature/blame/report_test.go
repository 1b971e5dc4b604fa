package blame

import (
	"testing"

	"kustz-valtrace/shared/diag"
)

func TestCredit(t *testing.T) {
	inFile := func(key string) Key {
		return Key{Key: key, Origin: diag.InFile("v.yaml").At(1, 1)}
	}
	flag := Key{Key: "a.b", Origin: diag.Origin{Kind: diag.Set, Source: "--set a.b"}}
	got := Credit(flag, inFile("c"), inFile("c"), inFile("d"), inFile("e"), inFile("f"))
	if got != "a.b  --set, c  v.yaml:1, d  v.yaml:1, 2 more" {
		t.Error(got)
	}
}
