# The R package. All but test-r need R on PATH already, with the packages that docs/r.md lists.
R_PACKAGE := bindings/r
R_LIBRARY := $(abspath $(BUILD))/r-library
R_TARBALL := $(BUILD)/r-dist/geomexp_$(shell sed -n 's/^Version: //p' $(R_PACKAGE)/DESCRIPTION).tar.gz
R_SCRIPT := R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}" Rscript
R_CONDA := r-base r-testthat r-jsonlite r-generics r-tibble
R_NEWEST := $(abspath $(BUILD))/tools/r-newest

# Links the library that `make lib` built, so that cargo does not run a second time.
R_PREBUILT := GEOMEXP_STATIC_LIBRARY="$(abspath target/release/libgeomexp.a)"

.PHONY: test-r r-suite r-library lint-r docs-r dist-r check-r check-r-newest bench-r

test: test-r
lint: lint-r

test-r:
	BUILD="$(BUILD)" mk/find-tool.sh R R "$(R_CONDA)" $(MAKE) r-suite

r-library: lib
	mkdir -p "$(R_LIBRARY)"
	$(R_PREBUILT) R CMD INSTALL --preclean --clean --library="$(R_LIBRARY)" $(R_PACKAGE)

r-suite: r-library
	$(R_SCRIPT) $(R_PACKAGE)/tools/run-tests.R $(R_PACKAGE)/tests/testthat

# lintr looks up the package's own names in the installed copy.
lint-r: r-library
	$(CC) -fsyntax-only -std=c11 -Wall -Wextra -Wpedantic -Werror -DR_NO_REMAP -Iinclude \
		-isystem "$$(Rscript -e 'cat(R.home("include"))')" $(R_PACKAGE)/src/*.c
	$(R_SCRIPT) -e 'options(lintr.linter_file = normalizePath("$(R_PACKAGE)/.lintr"))' \
		-e 'files <- dir(c("$(R_PACKAGE)", "docs"), "[.]R(md)?$$", full.names = TRUE, recursive = TRUE)' \
		-e 'lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)' \
		-e 'for (lint in lints) print(lint); quit(status = length(lints) > 0)'

docs-r: r-library
	Rscript -e 'roxygen2::roxygenise("$(R_PACKAGE)")'
	$(R_SCRIPT) docs/images/tails.R docs/images/tails.png

dist-r: lib
	$(R_PREBUILT) $(R_PACKAGE)/tools/dist.sh $(BUILD)/r-dist

check-r: dist-r
	$(R_PREBUILT) $(R_PACKAGE)/tools/check-install.sh $(R_TARBALL)

$(R_NEWEST)/bin/R:
	micromamba create --yes --quiet --prefix "$(R_NEWEST)" --override-channels --channel conda-forge r-base

# conda-forge builds packages for a new R months later, so this has no testthat or knitr: it checks the
# code and runs the examples. It alone compiles the tarball's Rust, as only R 4.5 and later check that.
check-r-newest: dist-r $(R_NEWEST)/bin/R
	PATH="$(R_NEWEST)/bin:$$PATH" R_LIBS= _R_CHECK_FORCE_SUGGESTS_=false \
		$(R_PACKAGE)/tools/check-tarball.sh "$(abspath $(R_TARBALL))" $(BUILD)/r-check-newest --ignore-vignettes

bench-r: r-library
	$(R_SCRIPT) $(R_PACKAGE)/bench/bench.R
