# Keeps the working driver during a change, and puts it back if the new one does not run the GPUs.
#
# $Given.action is `save` before the installer, `check` after it, and `boot` in the task that Windows starts.
# Microsoft's documentation: PnPUtil Command Syntax, UpdateDriverForPlugAndPlayDevicesW, Win32_PnPSignedDriver, and
# Task Scheduler's Boot Trigger Example.

# SYSTEM runs a script from here, so this is not in the prefix: only administrators can write to Program Files.
$folder = "$env:ProgramFiles\gpulab-driver-backup"
$system = "$env:SystemRoot\System32"
$task = 'gpulab-driver-check'
$source = $MyInvocation.MyCommand.ScriptBlock.ToString()
$disabled = 22  # Device Manager's code

function Get-Gpus {
    $drivers = @(Get-CimInstance Win32_PnPSignedDriver -Filter "DeviceID LIKE 'PCI%VEN_10DE%'")
    foreach ($device in Get-CimInstance Win32_PnPEntity -Filter "PNPDeviceID LIKE 'PCI%VEN_10DE%'") {
        if (($device.CompatibleID -join ' ') -notmatch '\\CC_03') { continue }
        $driver = $drivers | Where-Object { $_.DeviceID -eq $device.PNPDeviceID } | Select-Object -First 1
        @{
            id = $device.PNPDeviceID; problem = [int]$device.ConfigManagerErrorCode; service = [string]$device.Service
            hardware = [string]$driver.HardWareID; inf = [string]$driver.InfName; version = [string]$driver.DriverVersion
        }
    }
}

# Those of the saved GPUs that are there and turned on.
function Get-Present($State) {
    $ids = @($State.gpus | ForEach-Object { $_.id })
    Get-Gpus | Where-Object { $_.id -in $ids -and $_.problem -ne $disabled }
}

# Why the driver does not work; nothing if it does. A driver may need a moment to start.
function Get-Fault($State, [int]$Tries) {
    for ($try = 1; ; $try++) {
        $fault = ''
        foreach ($gpu in Get-Present $State) {
            if ($gpu.problem) { $fault = "Device Manager gives code $($gpu.problem)" }
            elseif ($gpu.service -ne 'nvlddmkm') { $fault = "a GPU is left without NVIDIA's driver" }
        }
        if (-not $fault -and (Find-Smi)) {
            $ran = Invoke-Program (Find-Smi) '' 30
            if ($ran.status) { $fault = "nvidia-smi says: $($ran.out) $($ran.err)".Trim() }
        } elseif (-not $fault -and $State.smi) { $fault = 'nvidia-smi is gone' }
        if (-not $fault -or $try -ge $Tries) { return $fault }
        Start-Sleep -Seconds 5
    }
}

function Read-Record([string]$Name) {
    $text = Read-Text "$folder\$Name.json"
    if ($text) { ConvertFrom-Json $text }
}

function Write-Record([string]$Name, $Record) {
    [IO.File]::WriteAllText("$folder\$Name.json", (ConvertTo-Json -InputObject $Record -Depth 5))
}

function Remove-Backup {
    $null = Invoke-Program "$system\schtasks.exe" "/delete /tn $task /f" 60
    foreach ($name in 'state.json', 'task.xml', 'boot.ps1', 'check.ps1', 'packages') {
        Remove-Item -LiteralPath "$folder\$name" -Recurse -Force -ErrorAction SilentlyContinue
    }
}

function Find-Inf([string]$Package) {
    Get-ChildItem -LiteralPath "$folder\packages\$Package" -Filter '*.inf' -Recurse | Where-Object { -not $_.PSIsContainer } |
        Sort-Object { $_.FullName.Length } | Select-Object -First 1 | ForEach-Object { $_.FullName }
}

function Invoke-OrRefuse([string]$Program, [string]$Arguments, [string]$Doing, [string]$Package) {
    $ran = Invoke-Program "$system\$Program" $Arguments 1800
    if (-not $ran.status -and (-not $Package -or (Find-Inf $Package))) { return }
    Remove-Backup
    $message = "Could not $Doing, so the driver was not changed (exit status $($ran.status)). $($ran.out) $($ran.err)"
    throw (New-Failure $message.Trim() "Free some space for $folder, and check that $Program may run. Then run again.")
}

function Save-Driver {
    $gpus = @(Get-Gpus | Where-Object { $_.service -eq 'nvlddmkm' -and -not $_.problem })
    if (-not $gpus -or @($gpus | Where-Object { $_.inf -notmatch '^[\w.]+\.inf$' -or -not $_.hardware })) {
        $message = 'Windows does not say which driver package the GPUs use, so it cannot be saved. Nothing was changed.'
        throw (New-Failure $message 'Check the GPUs in Device Manager, restart Windows, and run again.')
    }
    Remove-Backup
    foreach ($inf in $gpus | ForEach-Object { $_.inf } | Select-Object -Unique) {
        $null = [IO.Directory]::CreateDirectory("$folder\packages\$inf")
        Invoke-OrRefuse 'pnputil.exe' "/export-driver $inf `"$folder\packages\$inf`"" 'save the driver that works' $inf
    }
    [IO.File]::WriteAllText("$folder\check.ps1", $source)
    [IO.File]::WriteAllText("$folder\boot.ps1", '& "$PSScriptRoot\check.ps1" @{ action = ''boot''; prefix = $PSScriptRoot }')
    $xml = @"
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Puts the earlier NVIDIA driver back if the new one fails.</Description></RegistrationInfo>
  <Triggers><BootTrigger><Enabled>true</Enabled></BootTrigger></Triggers>
  <Principals><Principal id="System"><UserId>S-1-5-18</UserId><RunLevel>HighestAvailable</RunLevel></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
  </Settings>
  <Actions Context="System"><Exec>
    <Command>$system\WindowsPowerShell\v1.0\powershell.exe</Command>
    <Arguments>-NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$folder\boot.ps1"</Arguments>
  </Exec></Actions>
</Task>
"@
    [IO.File]::WriteAllText("$folder\task.xml", $xml, [Text.Encoding]::Unicode)
    Invoke-OrRefuse 'schtasks.exe' "/create /tn $task /xml `"$folder\task.xml`" /f" 'add the check for the next start'
    Write-Record 'state' @{ format = 1; old = $Given.old; new = $Given.new; gpus = $gpus; smi = [bool](Find-Smi) }
}

# Returns whether Windows must restart. PnPUtil cannot do this: it never prefers an older driver.
function Restore-Driver($State) {
    Add-Type -Namespace Gpulab -Name Newdev -MemberDefinition @'
[DllImport("newdev.dll", CharSet = CharSet.Unicode, SetLastError = true)]
static extern bool UpdateDriverForPlugAndPlayDevicesW(IntPtr window, string id, string inf, uint flags, out bool restart);

public static bool Force(string id, string inf) {
    const uint INSTALLFLAG_FORCE = 1, INSTALLFLAG_NONINTERACTIVE = 4;
    bool restart;
    if (UpdateDriverForPlugAndPlayDevicesW(IntPtr.Zero, id, inf, INSTALLFLAG_FORCE | INSTALLFLAG_NONINTERACTIVE, out restart)) {
        return restart;
    }
    throw new Exception("Windows gives error " + Marshal.GetLastWin32Error());
}
'@
    $now, $restart = @(Get-Present $State), $false
    foreach ($gpu in $State.gpus | Where-Object { $_.id -in @($now | ForEach-Object { $_.id }) }) {
        if ([Gpulab.Newdev]::Force($gpu.hardware, (Find-Inf $gpu.inf))) { $restart = $true }
    }
    # Or Windows would choose the newer package again. PnPUtil refuses to delete one that a device uses.
    $versions = @($State.gpus | ForEach-Object { $_.version })
    $failed = $now | Where-Object { $_.version -notin $versions -and $_.inf -match '^oem\d+\.inf$' }
    foreach ($inf in $failed | ForEach-Object { $_.inf } | Select-Object -Unique) {
        $null = Invoke-Program "$system\pnputil.exe" "/delete-driver $inf" 600
    }
    $restart
}

# As note_reboot in _host/windows/system.py.
function Set-RebootDue([string]$Reason) {
    $key = [Microsoft.Win32.Registry]::LocalMachine.CreateSubKey('SOFTWARE\gpulab')
    $writable = [Microsoft.Win32.RegistryKeyPermissionCheck]::ReadWriteSubTree
    $key.CreateSubKey('ThisBoot', $writable, [Microsoft.Win32.RegistryOptions]::Volatile).SetValue('driver', $Reason)
}

# The backup stays until a driver works. After a failure, `failure.json` waits for a run to report it.
function Test-Change($State, [int]$Tries) {
    if (-not @(Get-Present $State)) { return }
    $fault = Get-Fault $State $Tries
    $versions = @($State.gpus | ForEach-Object { $_.version })
    $changed = [bool]@(Get-Present $State | Where-Object { $_.version -notin $versions })
    if (-not $fault -and -not ($Given.failed -and $changed)) {
        if (-not $changed -and -not $Given.failed -and -not $State.restored -and $State.old -ne $State.new) {
            Write-Record 'failure' @{ old = $State.old; new = $State.new; why = 'Windows did not take it'; end = 'back' }
        }
        Remove-Backup
        return
    }
    $failure = @{ old = $State.old; new = $State.new; why = $fault; end = 'back' }
    try {
        if (Restore-Driver $State) {
            $failure.end = 'restart'
            Set-RebootDue "driver $($State.old) was put back"
        } elseif ($still = Get-Fault $State $Tries) { throw $still }
        Write-Record 'state' @{ format = 1; old = $State.old; new = $State.new; gpus = $State.gpus; smi = $State.smi; restored = $true }
    } catch {
        $failure.end = 'stuck'
        $failure.error = $_.Exception.GetBaseException().Message
    }
    Write-Record 'failure' $failure
    if ($failure.end -eq 'back') { Remove-Backup }
}

# The task and a run may come at the same moment.
$alone = [IO.FileMode]::OpenOrCreate, [IO.FileAccess]::ReadWrite, [IO.FileShare]::None, 1, [IO.FileOptions]::DeleteOnClose
for ($try = 1; ; $try++) {
    try { $lockFile = New-Object IO.FileStream (@("$folder.lock") + $alone); break }
    catch { if ($try -ge 900) { throw }; Start-Sleep -Seconds 2 }
}
try {
    $state, $failure = (Read-Record 'state'), $null
    # After a restart, the task may have gone back already, and then another restart may be due.
    $waits = [Microsoft.Win32.Registry]::GetValue('HKEY_LOCAL_MACHINE\SOFTWARE\gpulab\ThisBoot', 'driver', $null)
    if ($state -and $Given.action -ne 'save' -and ($Given.failed -or -not $waits)) {
        Test-Change $state $(if ($Given.action -eq 'boot' -or $Given.booted) { 12 } else { 3 })
    }
    if ($Given.action -ne 'boot') {
        $failure = Read-Record 'failure'
        Remove-Item -LiteralPath "$folder\failure.json" -Force -ErrorAction SilentlyContinue
    }
    if ($Given.action -eq 'save') {
        if ($failure -and $failure.new -ne $Given.new) { $failure = $null }
        if ($Given.old -and -not $failure) { Save-Driver }
        elseif ($state -and -not $failure) {
            # A change was cut off, and no driver works. Its backup serves this change too.
            Write-Record 'state' @{ format = 1; old = $state.old; new = $Given.new; gpus = $state.gpus; smi = $state.smi }
        }
    }
} finally {
    try { [IO.Directory]::Delete($folder) } catch { $null = $_ }  # only if it is empty
    $lockFile.Close()
}
Write-Reply @{ value = $failure }
