# Copy to .github/workflows/nearmiss.yml. Start it once by hand with "pin" ticked.
name: nearmiss
on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:
    inputs:
      pin: {type: boolean, description: Make this run the baseline}
jobs:
  nightly:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with: {path: store, key: "nearmiss-${{ github.run_id }}", restore-keys: nearmiss-}
      - run: scripts/setup build && scripts/build release -DNEARMISS_TESTS=OFF
      - run: scripts/nightly ${{ inputs.pin && '--pin' || '' }} --keep 5 configs/station.toml store
      - if: always()
        run: cat store/latest/compare.md store/latest/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()  # A failed night has the witnesses most worth keeping.
        uses: actions/cache/save@v4
        with: {path: store, key: "nearmiss-${{ github.run_id }}"}
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: nearmiss, path: store/latest}
