ASSIGNMENTS := sheet3-airfare-wine cs524-hypothesis-poly-ridge housing-sgd deepeigen-normalization crime-gd
TARGET := $(or $(CARGO_TARGET_DIR),target)
VENV := $(TARGET)/bench-venv

.PHONY: help all build release test lint datasets bench dist $(ASSIGNMENTS)

help: ## Show this list
	@sed -n 's/^\([a-z]*\):.*## /  make \1	/p' Makefile | expand -t 20
	@echo "  make NAME         Regenerate one report: $(ASSIGNMENTS)"

all: $(ASSIGNMENTS) ## Regenerate everything under output/
	@$(TARGET)/debug/xtask gallery output $(ASSIGNMENTS)

$(ASSIGNMENTS): build
	@$(TARGET)/debug/$@ $(ARGS)

build: ## Build every binary into target/debug
	@cargo build --workspace --locked

release: ## Build every binary, fully optimized, into target/release
	cargo build --workspace --locked --release

test: ## Run all tests
	cargo test --workspace --locked

lint: ## Check formatting, clippy and the API documentation
	cargo fmt --all --check
	cargo clippy --workspace --locked --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --workspace --locked --no-deps

datasets: build ## Download and verify the data sets
	@$(TARGET)/debug/xtask datasets

bench: datasets release $(VENV)/installed ## Time fitlab against its peers; ARGS=more or ARGS=accuracy for the other tables
	$(VENV)/bin/python bench/run.py $(ARGS)

$(VENV)/installed: bench/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@

HOST = $(shell rustc -vV | sed -n 's/^host: //p')
source_of = $(shell cargo metadata --locked --format-version 1 --filter-platform $(HOST) | tr , '\n' \
	| sed -n 's|^"manifest_path":"\(.*/$(1)-[0-9.]*\)/Cargo.toml"|\1|p')

dist: NAME = fitlab-$(shell cargo pkgid -p fitlab | sed 's/.*[\#@]//')-$(HOST)
dist: STAGE = $(TARGET)/dist/$(NAME)
dist: release ## Pack the binaries, shell completions and docs into target/dist
	rm -rf $(STAGE) && mkdir -p $(STAGE)/bin $(STAGE)/completions
	cp $(TARGET)/release/bundle $(STAGE)/bin/fitlab
	for name in $(ASSIGNMENTS); do ln -s fitlab $(STAGE)/bin/$$name; done
	cp -R README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs examples $(STAGE)
	set -e; for shell in bash zsh fish; do \
		$(STAGE)/bin/fitlab completions $$shell > $(STAGE)/completions/fitlab.$$shell; \
		for name in $(ASSIGNMENTS); do $(STAGE)/bin/$$name --completions $$shell > $(STAGE)/completions/$$name.$$shell; done; \
	done
	cat "$(call source_of,dejavu)"/assets/*/LICENSE "$(call source_of,typst-assets)"/NOTICE > $(STAGE)/FONT-NOTICES
	tar -czf $(STAGE).tar.gz -C $(TARGET)/dist $(NAME)
	@echo "Wrote $(STAGE).tar.gz"
