# Sent ahead of each of the other scripts here. All are for Windows PowerShell 5.1, and in ASCII.
param($Given, $Lines)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

function ConvertTo-Ascii([string]$Text) {
    [regex]::Replace($Text, '[^\x00-\x7f]', { param($Found) '\u{0:x4}' -f [int][char]$Found.Value })
}

function Write-Reply($Reply) {
    'GPULAB-REPLY ' + (ConvertTo-Ascii (ConvertTo-Json -InputObject $Reply -Depth 10 -Compress))
}

trap {
    $fix = [string]$_.Exception.Data['fix']
    $damaged = [string]$_.Exception.Data['damaged']
    Write-Reply @{ error = @{
        message = $_.Exception.Message; fix = $fix; code = ''; output = ''; transient = [bool]$damaged; damaged = $damaged
    } }
    exit
}

# $Damaged is the expected SHA-256 of a file that arrived with another.
function New-Failure([string]$Message, [string]$Fix, [string]$Damaged) {
    $failure = New-Object Exception $Message
    $failure.Data['fix'] = $Fix
    $failure.Data['damaged'] = $Damaged
    $failure
}

function Read-Text([string]$Path) {
    try { [IO.File]::ReadAllText($Path) } catch { $null }
}

function Expand-Path([string]$Path) {
    [IO.Path]::GetFullPath([Environment]::ExpandEnvironmentVariables($Path)).TrimEnd('\')
}

# With $Payload, the lines after the request go to the program's standard input. They are Base64.
function Invoke-Program([string]$Path, [string]$Arguments, [int]$Seconds, [switch]$Payload) {
    $start = New-Object Diagnostics.ProcessStartInfo $Path, $Arguments
    $start.UseShellExecute = $false
    $start.RedirectStandardInput = $start.RedirectStandardOutput = $start.RedirectStandardError = $true
    $start.StandardOutputEncoding = $start.StandardErrorEncoding = [Text.Encoding]::UTF8
    try { $process = [Diagnostics.Process]::Start($start) }
    catch { return @{ status = 127; out = ''; err = $_.Exception.Message } }
    $out = $process.StandardOutput.ReadToEndAsync()
    $err = $process.StandardError.ReadToEndAsync()
    try {
        if ($Payload) { Write-Payload $process.StandardInput.BaseStream }
        $process.StandardInput.Close()
    } catch { $null = $_ }  # It ended early, and its own words say why.
    if (-not $process.WaitForExit($Seconds * 1000)) {
        try { $process.Kill() } catch { $null = $_ }
        return @{ status = 124; out = ''; err = "No answer within $Seconds seconds." }
    }
    @{ status = $process.ExitCode; out = $out.Result; err = $err.Result }
}

function Find-Smi {
    "$env:SystemRoot\System32\nvidia-smi.exe", "$env:ProgramFiles\NVIDIA Corporation\NVSMI\nvidia-smi.exe" |
        Where-Object { [IO.File]::Exists($_) } | Select-Object -First 1
}

function Write-Payload($Stream) {
    for ($at = 1; $at -lt $Lines.Count; $at++) {
        $bytes = [Convert]::FromBase64String($Lines[$at])
        $Stream.Write($bytes, 0, $bytes.Length)
    }
    $Stream.Flush()
}

foreach ($variable in $Given.environment) { [Environment]::SetEnvironmentVariable($variable.name, $variable.value) }

$identity = [Security.Principal.WindowsIdentity]::GetCurrent()
$principal = New-Object Security.Principal.WindowsPrincipal $identity
$admin = $principal.IsInRole([Security.Principal.WindowsBuiltInRole]::Administrator)
$prefix = Expand-Path $Given.prefix
$tools = "$prefix\.gpulab\tools"
$toolsId = Read-Text "$tools\current"
$python = "$tools\$toolsId\python.exe"
# Administrators, SYSTEM and this user; by number, because their names depend on the language.
$trusted = 'S-1-5-32-544', 'S-1-5-18', $identity.User.Value

# An administrator runs programs from the prefix, so no other user may be able to swap them.
function Assert-Guarded {
    if (-not $admin) { return }
    $acl = Get-Acl -LiteralPath $prefix
    $sid = [Security.Principal.SecurityIdentifier]
    $writers = @($acl.GetOwner($sid).Value)
    foreach ($rule in $acl.GetAccessRules($true, $true, $sid)) {
        # Write or append data, delete, change permissions, take ownership, and the generic rights that imply them.
        $writes = [int]$rule.FileSystemRights -band 0x500D0046
        if ($writes -and $rule.AccessControlType -eq 'Allow') { $writers += $rule.IdentityReference.Value }
    }
    # CREATOR OWNER, OWNER RIGHTS, TrustedInstaller and app containers are no users of their own.
    $others = @($writers | Where-Object { $_ -notin $trusted -and $_ -notmatch '^S-1-3-[04]$|^S-1-5-80-|^S-1-15-' })
    if ($others) {
        $message = "An administrator would run programs from $prefix, which others can change ($($others[0]))."
        throw (New-Failure $message 'Name a gpulab_prefix that does not exist yet, and gpulab protects it.')
    }
}

function Invoke-Python([int]$Seconds) {
    Assert-Guarded
    Invoke-Program $python $Given.python $Seconds -Payload
}
