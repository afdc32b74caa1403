# Include from .gitlab-ci.yml and add a schedule. Start it once by hand with PIN set to 1.
nearmiss:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  cache: {key: nearmiss, paths: [store], when: always}
  script:
    - scripts/setup build
    - scripts/build release -DNEARMISS_TESTS=OFF
    - scripts/nightly ${PIN:+--pin} --keep 5 configs/station.toml store
  artifacts:
    when: always
    paths: [store/latest]
    reports: {junit: store/latest/junit.xml}
