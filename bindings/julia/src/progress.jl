# The `progress` keyword: `false`, `true` for a bar on `stderr`, or a function of the fraction done.

const BAR_WIDTH = 30
"Seconds before the bar first shows, so that quick calls print nothing."
const BAR_DELAY = 0.5

mutable struct ProgressBar
    const io::IO
    const visible_from::Float64
    percent::Int  # as last drawn, or -1
end

ProgressBar(io::IO, delay::Real = BAR_DELAY) = ProgressBar(io, time() + delay, -1)

function (bar::ProgressBar)(fraction::Float64)::Nothing
    percent = floor(Int, 100 * fraction)
    (percent == bar.percent || time() < bar.visible_from) && return nothing
    bar.percent = percent
    filled = "="^(BAR_WIDTH * percent ÷ 100)
    print(bar.io, "\r[$(rpad(filled, BAR_WIDTH))] $(lpad(percent, 3))%")
    return nothing
end

function check_progress(@nospecialize(progress))::Nothing
    progress isa Union{Bool,Nothing} || applicable(progress, 0.0) || throw(ArgumentError(
        "progress must be true, false or a function of the fraction done, not $(brief(progress))"))
    return nothing
end

"Run `body` on the `Callback` that reports progress."
function with_progress(body::F, @nospecialize(progress)) where {F}
    check_progress(progress)
    # Even a silent call reports, since that is when Ctrl-C gets through.
    report = progress === true ? ProgressBar(stderr) :
             progress isa Union{Bool,Nothing} ? identity : progress
    try
        return body(Callback(report))
    finally
        report isa ProgressBar && report.percent >= 0 && println(report.io)
    end
end
